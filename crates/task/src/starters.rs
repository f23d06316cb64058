use katachi_api::TaskSource;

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
