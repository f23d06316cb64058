use katachi_api::{Check, Checks, ReferenceColumn, TaskSource};

use crate::Checker;

/// Embeds a folder of `starters/`, with the references named.
macro_rules! starter {
    ($name:literal $(, $reference:literal)*) => {{
        let settings = include_str!(concat!("../starters/", $name, "/task.toml"));
        let source = TaskSource {
            settings: toml::from_str(settings).expect("a starter's task.toml is valid"),
            system: include_str!(concat!("../starters/", $name, "/system.md")).into(),
            user: include_str!(concat!("../starters/", $name, "/user.md")).into(),
            schema: include_str!(concat!("../starters/", $name, "/schema.json")).into(),
            references: [$((
                $reference.into(),
                include_str!(concat!("../starters/", $name, "/references/", $reference)).into(),
            )),*]
            .into(),
        };
        ($name, source)
    }};
}

/// The tasks that a new database starts with, by name.
pub fn starters() -> Vec<(&'static str, TaskSource)> {
    vec![starter!("summary"), starter!("evaluation"), starter!("tags", "tags.csv")]
}

/// The checks that a new task begins with: those of the starter that has most of its fields in the
/// task's schema, however else the two have come to differ.
pub fn starter_checks(source: &TaskSource) -> Checks {
    let own = field_names(source);
    let is_kept = |(_, starter): &(_, TaskSource)| {
        let fields = field_names(starter);
        fields.iter().filter(|field| own.contains(field)).count() * 2 > fields.len()
    };
    let mut checks = Checks::default();
    match starters().into_iter().find(is_kept) {
        // An evaluation points out what the article lacks.
        Some(("evaluation", _)) => {
            checks.off.extend([Check::UnsupportedName, Check::UnsupportedNumber])
        }
        Some(("tags", _)) => checks.references.push(ReferenceColumn {
            field: "tags".into(),
            file: "tags.csv".into(),
            column: "name".into(),
        }),
        _ => {}
    }
    // The list of tags may have been replaced by a file of another name, or with other columns.
    if Checker::new(&checks, source).is_ok() { checks } else { Checks::default() }
}

fn field_names(source: &TaskSource) -> Vec<String> {
    let fields = katachi_schema::fields::read(&source.schema).unwrap_or_default();
    fields.into_iter().map(|field| field.name).collect()
}
