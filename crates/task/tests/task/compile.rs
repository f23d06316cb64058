use katachi_api::{Effort, OutputMode, TaskSettings, TaskSource};
use katachi_task::{Task, default_models, starters};
use serde_json::{Map, json};

use crate::{GPT_OSS, HAIKU, NOVA, compile, in_mode, object, source, starter, try_compile};

/// Expects exactly one problem, in both languages, whose English holds `expected`.
#[track_caller]
fn refuses(source: &TaskSource, expected: &str) {
    let problems = try_compile(source).map(drop).expect_err(expected);
    let [problem] = &problems[..] else { panic!("expected `{expected}`: {problems:#?}") };
    assert!(problem.to_string().contains(expected), "expected `{expected}`: {problem}");
    assert!(problem.message.ja.contains(|c| ('ぁ'..='ん').contains(&c)), "{problem:?}");
}

fn with_user(user: &str) -> TaskSource {
    let mut source = source(HAIKU);
    source.user = format!("{{{{ article.body }}}}\n{user}");
    source.references.insert("tags.csv".into(), "name,note\nRust,\nGo,\n".into());
    source
}

#[test]
fn starters_compile_for_every_model() {
    fn shareable(_: impl Send + Sync + 'static) {}
    for (_, mut source) in starters() {
        shareable(compile(&source));
        for model in default_models() {
            source.settings.model = format!("us.{}", model.id);
            Task::compile(&source, &model).unwrap();
        }
    }
    let guess = |name| compile(&starter(name)).expected_output_tokens();
    assert!((500..900).contains(&guess("summary")), "{}", guess("summary"));
    assert!((20..80).contains(&guess("tags")), "{}", guess("tags"));
}

#[test]
fn reports_every_problem_at_once() {
    let mut source = source("anthropic.claude-opus-5");
    source.settings.temperature = Some(0.2);
    source.system = "Tag it.\n{% if %}".into();
    source.user = "{{ title }}\n{{ article.bdoy | exerpt(5) }}\n{{ references.tag }}".into();
    source.schema = "{\n  \"type\": \"object\",\n  \"additionalProperties\": False\n}".into();
    source.references.insert("tags.csv".into(), "name\nGo\nC,C++\n".into());
    let problems = try_compile(&source).unwrap_err();
    let places: Vec<_> = problems.iter().map(|p| (p.file.as_str(), p.line)).collect();
    let expected = [
        ("task.toml", None),
        ("task.toml", None),
        ("schema.json", Some(3)),
        ("references/tags.csv", Some(3)),
        ("system.md", Some(2)),
        ("user.md", Some(1)),
        ("user.md", Some(2)),
        ("user.md", Some(2)),
        ("user.md", Some(3)),
    ];
    assert_eq!(places, expected, "{problems:#?}");
}

#[test]
fn mistakes_in_templates_are_found_even_in_branches_not_taken() {
    for (user, expected) in [
        ("{{ article.title ", "line 2: syntax error"),
        ("{% if false %}{{ artcle.title }}{% endif %}", "did you mean `article`?"),
        ("{{ body }}", "did you mean `article.body`?"),
        ("{{ body[:5] }}", "is not defined"),
        ("{% if article.Title %}x{% endif %}", "did you mean `article.title`?"),
        ("{{ article.publishedAt }}", "did you mean `article.published_at`?"),
        ("{% if false %}{{ 1 | nope }}{% endif %}", "no filter `nope`"),
        ("{{ references.tag }}", "this task has `tags`"),
        ("{% for t in references.tags %}{{ t.nmae }}{% endfor %}", "no column `nmae`"),
        ("{% for t in references.tags if t.notes %}{% endfor %}", "columns are `name`, `note`"),
        ("{{ references.tags | map(attribute='id') | join }}", "no column `id`"),
        ("{{ references.tags | selectattr('ok') | list }}", "no column `ok`"),
        ("{{ references.tags | sort(attribute='rank') | length }}", "no column `rank`"),
        ("{{ article.category }}{{ references.tags[0].x }}", "no column `x`"),
        ("{{ outputs | tojson }}", "name the task"),
        ("{% include 'system.md' %}", "`include` is not available"),
        ("{{ article.title.nope }}", "`article.title.nope` is not defined"),
        ("{{ article.title + 1 }}", "cannot be rendered"),
    ] {
        refuses(&with_user(user), expected);
    }
    let user = "Summarise the article.body above.".into();
    refuses(&TaskSource { user, ..source(HAIKU) }, "no template reads the article");
    let (system, user) = ("{{ article.body }}".into(), " \n".into());
    refuses(&TaskSource { system, user, ..source(HAIKU) }, "the user message is empty");
}

#[test]
fn other_fields_and_outputs_may_have_any_type() {
    compile(&with_user("{{ article.views + 1 }}"));
    compile(&with_user("{{ article['tag'] }} {{ article.author.name | upper }}"));
    compile(&with_user("{% for t in outputs.tags.tags %}{{ t | lower }}{% endfor %}"));
    compile(&with_user("{% for k, v in outputs.evaluation | items %}{{ v.score }}{% endfor %}"));
}

#[test]
fn runaway_templates_are_refused() {
    let doubled = |first: &str, step: &str, last: &str| {
        let steps = format!("{{% set a = {step} %}}").repeat(60);
        format!("{{% set a = {first} %}}{steps}{last}")
    };
    let nested = format!("{{% set a = {}a{} %}}", "[".repeat(20), "]".repeat(20));
    for user in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}".into(),
        "{% for a in range(99999) %}{{ 'x' * 9999 }}{% endfor %}".into(),
        "{{ range(10 ** 12) | list }}".into(),
        "{{ 'x' * 99999999 }}".into(),
        "{{ 'x' * 9999999 }}".into(),
        "{{ [1] * 99999999 }}".into(),
        "{{ ([1] * 99999999) | list | length }}".into(),
        "{{ ([1] * 99999999) | string | length }}".into(),
        "{{ ([1] * 99999999) | excerpt(5) }}".into(),
        "{{ ([1] * 99999999) ~ '' }}".into(),
        "{{ 2 in 99999999 * [1] }}".into(),
        "{{ range(99999) | map('string') | map('replace', '1', 'y' * 999999) | list }}".into(),
        "{{ ([0] * 9999) | map('default', 'y' * 999999, true) | string }}".into(),
        "{% set s = 'y' * 999999 %}{% for a in range(99999) %}{{ s[1:] is none }}{% endfor %}"
            .into(),
        "{% set s = 'y' * 999999 %}{% for a in range(99999) %}{{ 'z' in s }}{% endfor %}".into(),
        "{% set r = range(99999) %}{% for a in r %}{{ r == r[:] }}{% endfor %}".into(),
        "{% set r = range(99999) %}{% for a in r %}{{ r is startingwith 'x' }}{% endfor %}".into(),
        "{% set r = range(99999) %}{% for a in r %}{{ r | excerpt(1) }}{% endfor %}".into(),
        "{% set r = range(99999) %}{% for a in r %}{{ r }}{% endfor %}".into(),
        "{% set r = range(99999) %}{% for a in r %}{{ r in 'x' }}{% endfor %}".into(),
        "{% set r = [range(99999)] %}{% for a in r[0] %}{{ r == r }}{{ r in r }}{% endfor %}"
            .into(),
        "{% set r = range(99999) %}{% for a in r %}{{ article[r] is defined }}{% endfor %}".into(),
        "{{ '%999999999s' | format('x') }}".into(),
        "{{ 'a\nb' | indent(999999999) }}".into(),
        "{{ [[1]] | tojson(indent=999999999) }}".into(),
        "{{ ('x' * 99999) | replace('x', 'y' * 99999) }}".into(),
        "{{ range(9999) | join('y' * 999999) }}".into(),
        "{{ [1] | batch(999999999, 0) }}".into(),
        "{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}".into(),
        "{% for a in [1] recursive %}{{ loop([1, 1]) }}{% endfor %}".into(),
        "{% set n = namespace() %}".into(),
        doubled("[1]", "dict(x=a, y=a)", "{{ a }}"),
        doubled("[1]", "a | zip(a) | list", "{{ a }}"),
        doubled("[1]", "a, a", "{{ a }}"),
        doubled("'x'", "a ~ a", ""),
        doubled("[1]", "a + a", "{{ a }}"),
        doubled("[1]", "[a, a]", "{{ a }}"),
        doubled("[1]", "[a, a]", "{{ a ~ '' }}"),
        doubled("[1]", "[a, a]", "{{ a | tojson }}"),
        doubled("[1]", "[a, a]", "{{ a | upper }}"),
        doubled("[1]", "[a, a]", "{% set b %}{{ a }}{% endset %}"),
        format!("{{% set a = 1 %}}{}{{{{ a }}}}{{{{ a + 1 }}}}", nested.repeat(80)),
        format!("{{{{ 1{} }}}}", " + article.id".repeat(10_000)),
        format!("{{{{ {}1{} }}}}", "(".repeat(10_000), ")".repeat(10_000)),
        format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(900)),
        "{% if 1 %}".repeat(900),
        "x".repeat(600_000),
    ] {
        let problems = try_compile(&with_user(&user)).map(drop).expect_err(&user);
        assert_eq!(problems[0].file, "user.md");
    }
}

#[test]
fn broken_references_are_named() {
    for (file, text, expected) in [
        ("a.csv", "name,name\nx,y\n", "a.csv, line 1: two columns"),
        ("a.csv", "name\nx\n\"y\nz\n", "a.csv, line 3: a quote opens here"),
        ("a.csv", "name\n", "has no rows"),
        ("a.json", "{\n\"a\": }", "a.json, line 2: this is not JSON"),
        ("../a.txt", "", "plain file name"),
        ("tags.txt", "", "also `references.tags`"),
        ("a.txt", &"x".repeat(3 << 20), "over the limit"),
        ("a.txt", &"形".repeat(300_000), "leaves no room for an article"),
    ] {
        let mut source = with_user("");
        source.references.insert(file.into(), text.into());
        if file == "a.txt" {
            source.system = "{{ references.a }}".into();
        }
        refuses(&source, expected);
    }
}

#[test]
fn settings_that_the_model_refuses_are_caught() {
    let check = |model: &str, change: fn(&mut TaskSettings), expected: &str| {
        let mut source = source(model);
        change(&mut source.settings);
        refuses(&source, expected);
    };
    let (opus, fable) = ("us.anthropic.claude-opus-5", "us.anthropic.claude-fable-5-2");
    let arn = "arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-opus-5";
    check("anthropic.claude-opus-5", |_| {}, "`global.anthropic.claude-opus-5`");
    check(arn, |_| {}, "inference profile");
    check("local/", |_| {}, "needs a name");
    check(NOVA, |s| s.output_mode = Some(OutputMode::Native), "no structured outputs");
    check(NOVA, |s| s.max_tokens = Some(10_001), "from 1 to 10000");
    check(NOVA, |s| s.max_tokens = Some(0), "from 1 to 10000");
    check(NOVA, |s| s.thinking = Some(true), "cannot be switched on");
    check(opus, |s| s.temperature = Some(0.0), "does not accept a `temperature`");
    check(HAIKU, |s| s.temperature = Some(f64::NAN), "from 0 to 1");
    check(HAIKU, |s| (s.temperature, s.thinking) = (Some(0.5), Some(true)), "while it thinks");
    check(HAIKU, |s| (s.max_tokens, s.thinking) = (Some(1024), Some(true)), "at least 2048");
    check(HAIKU, |s| s.effort = Some(Effort::Low), "does not accept an `effort`");
    check(GPT_OSS, |s| s.effort = Some(Effort::Max), "`low`, `medium`, `high`");
    check(fable, |s| s.thinking = Some(false), "always thinks");
    check(opus, |s| (s.effort, s.thinking) = (Some(Effort::Max), Some(false)), "above `high`");
}

#[test]
fn schemas_are_held_to_the_output_mode() {
    let with = |mode, field| TaskSource {
        schema: object(json!({"a": field})).to_string(),
        ..in_mode(HAIKU, mode)
    };
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    refuses(&with(OutputMode::Native, map.clone()), "schema.json, line 1");
    compile(&with(OutputMode::Prompt, map));
    compile(&with(OutputMode::Prompt, json!({"type": "array", "items": {"$ref": "#"}})));

    for mode in [OutputMode::Native, OutputMode::Prompt] {
        for pattern in [r"^(a+)\1$", "^(?=a)a", "((a{999}){999}){999}"] {
            refuses(&with(mode, json!({"type": "string", "pattern": pattern})), "linear time");
        }
        let mut schema = object(json!({"a": {"$ref": "#/$defs/d60"}}));
        schema["$defs"]["d0"] = json!({"type": "string"});
        for level in 1..=60 {
            let half = json!({"$ref": format!("#/$defs/d{}", level - 1)});
            schema["$defs"][format!("d{level}")] = json!({"allOf": [half, half]});
        }
        let doubling = TaskSource { schema: schema.to_string(), ..in_mode(HAIKU, mode) };
        assert_eq!(try_compile(&doubling).unwrap_err()[0].file, "schema.json");
    }
}

#[test]
fn a_wide_cycle_of_definitions_is_not_written_out() {
    let mut schema = object(json!({"a": {"$ref": "#/$defs/d0"}}));
    for level in 0..3 {
        let next = json!({"$ref": format!("#/$defs/d{}", (level + 1) % 3)});
        let fields = Map::from_iter((0..1_000).map(|index| (format!("f{index}"), next.clone())));
        schema["$defs"][format!("d{level}")] = json!({"type": "object", "properties": fields});
    }
    let source = TaskSource { schema: schema.to_string(), ..in_mode(HAIKU, OutputMode::Prompt) };
    let task = compile(&source);
    assert_eq!(task.expected_output_tokens(), u64::from(task.max_tokens()));
}
