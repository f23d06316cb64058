use katachi_api::{Check, Checks, ReferenceColumn, TaskSource};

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

/// The checks that the starter of this name comes with.
pub fn starter_checks(name: &str) -> Checks {
    let mut checks = Checks::default();
    match name {
        // An evaluation points out what the article lacks.
        "evaluation" => checks.off.extend([Check::UnsupportedName, Check::UnsupportedNumber]),
        "tags" => checks.references.push(ReferenceColumn {
            field: "tags".into(),
            file: "tags.csv".into(),
            column: "name".into(),
        }),
        _ => {}
    }
    checks
}
