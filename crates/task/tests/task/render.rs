use std::sync::Arc;

use katachi_api::{Article, TaskSource};
use katachi_task::{Task, estimate_tokens};
use serde_json::{Map, json};

use crate::{HAIKU, article, compile, prompt, source, starter};

fn task(user: &str) -> Task {
    compile(&TaskSource { user: user.into(), ..source(HAIKU) })
}

#[test]
fn an_article_is_data() {
    let expected = "<title>型と\"形\"</title>\n<body>\n本文です。\n<b>&</b> {{ 7 * 7 }}\n</body>";
    assert_eq!(prompt(&compile(&starter("summary"))).user, expected);
}

#[test]
fn the_language_works_as_in_jinja() {
    let task = task(
        "{% macro pair(a, b) %}{{ a }}={{ b * 2 + 1 }} {% endmacro %}\
         {% for n in range(9) if n is odd %}{% if n > 3 %}{% break %}{% endif %}\
         {{ pair(*[article.id[::-1], n]) }}{% endfor %}\
         {% for item in [1, [2, [3]]] recursive %}\
         {{ loop(item) if item is sequence else -item * 2 ** 2 }}{% endfor %} \
         {{ '-' * 3 }} {{ {'k': article.title[:2]} | tojson }} {{ article.body | lines | first }}\
         {{ [1] | tojson(indent=1) }}",
    );
    assert_eq!(prompt(&task).user, "1a=3 1a=7 -4-8-12 --- {\"k\": \"型と\"} 本文です。[\n 1\n]");
}

#[test]
fn absent_fields_print_as_nothing() {
    let task = task(
        "[{{ article.url }}{{ article.lang | upper }}{{ article.published_at ~ '' }}\
         {{ article.url | excerpt(5) }}{{ article.url[:5] }}{{ article.tags | join(', ') }}{{ article.series }}]\
         {{ article.lang | default('ja') }}{% if article.url or article.author %}!{% endif %}",
    );
    let mut article = article();
    article.fields.insert("series".into(), json!(null));
    assert_eq!(task.render(&article, &Map::new()).unwrap().user, "[]ja");
}

#[test]
fn a_field_or_output_that_is_not_there_is_an_error() {
    let task = task("{{ article.category }}\n{{ outputs['my-task'].scores[0] }}");
    assert!(task.other_tasks().iter().eq(["my-task"]));
    let mut article = article();
    let problem = task.render(&article, &Map::new()).unwrap_err().to_string();
    assert!(problem.starts_with("user.md, line 1: `article.category` is not defined"), "{problem}");

    article.fields.insert("category".into(), json!("言語"));
    assert_eq!(task.render(&article, &Map::new()).unwrap_err().line, Some(2));
    let outputs = Map::from_iter([("my-task".into(), json!({"scores": [4.5]}))]);
    assert_eq!(task.render(&article, &outputs).unwrap().user, "言語\n4.5");
}

#[test]
fn knows_which_fields_are_read() {
    for (user, expected) in [
        ("{{ article.body[:500] }} article.url {# article.lang #}", &["body"][..]),
        ("{{ article['title'] }}{% if false %}{{ article.url }}{% endif %}", &["title", "url"]),
        ("{% filter replace('x', article.id) %}x{% endfilter %}", &["id"]),
        ("{% set article = article %}{{ article.title }}", &["*"]),
        ("{{ article | tojson }}", &["*"]),
        ("{{ outputs.summary.summary_ja }}", &[]),
    ] {
        assert_eq!(Vec::from_iter(task(user).reads()), expected, "{user}");
    }
}

#[test]
fn only_a_fixed_system_prompt_is_shared_and_cacheable() {
    let fixed = compile(&starter("tags"));
    let (first, second) = (prompt(&fixed), prompt(&fixed));
    assert!(Arc::ptr_eq(&first.system, &second.system));
    assert!(first.system.contains("<tags>\nAccessibility\nAgile\n"));
    assert!(first.system.contains("\nWordPress\n</tags>\n"));
    let (prefix, variable) = fixed.prompt_tokens(&first);
    assert!(prefix > estimate_tokens(&first.system));
    assert_eq!(variable, estimate_tokens(&first.user));

    let varying = compile(&TaskSource { system: "{{ article.id[:1] }}!".into(), ..source(HAIKU) });
    assert_eq!(&*prompt(&varying).system, "a!");
    assert_eq!(varying.prompt_tokens(&prompt(&varying)).0, 0);
}

#[test]
fn references_are_read_by_kind() {
    let mut source = source(HAIKU);
    source.system =
        "{% for row in references.people %}{{ row['名前'] }}:{{ row['job title'] }};{% endfor %}\
        {{ references.sizes[0].n }} {{ references.limits.most }} {{ references['house-style'] }}"
            .into();
    source.references = [
        ("people.CSV", "\u{feff}名前, job title,\r\n\"Ito, Ken\",editor,\r\n,,\r\n佐藤"),
        ("sizes.tsv", "id\tn\n1\ta,b\n"),
        ("limits.json", r#"{"most": 5}"#),
        ("house-style.md", "Be {{ brief }}.\n"),
    ]
    .map(|(file, text)| (file.into(), text.into()))
    .into();
    assert_eq!(&*prompt(&compile(&source)).system, "Ito, Ken:editor;佐藤:;a,b 5 Be {{ brief }}.");
}

#[test]
fn a_large_table_can_be_filtered_and_sorted() {
    let mut source = source(HAIKU);
    let rows: String =
        (0..5_000).map(|n| format!("tag{n},{},{}\n", n % 2, "words ".repeat(9))).collect();
    source.references.insert("tags.csv".into(), format!("name,group,note\n{rows}"));
    source.system = "{{ references.tags | selectattr('group', 'eq', '1') \
        | sort(attribute='name', reverse=true) | map(attribute='name') | join(' ') | excerpt(13) }}\
        {% for tag in references.tags if references.tags | length < 0 %}!{% endfor %}"
        .into();
    assert_eq!(&*prompt(&compile(&source)).system, "tag999 tag997");
}

#[test]
fn an_excerpt_ends_with_a_sentence_where_one_is_near() {
    let task = task("{{ article.body | excerpt(20) }}");
    for (body, expected) in [
        ("短い本文", "短い本文"),
        (
            "これは十八文字ちょうどの一文でした。続きがあります。",
            "これは十八文字ちょうどの一文でした。",
        ),
        (
            "短い。あいうえおかきくけこさしすせそたちつてと",
            "短い。あいうえおかきくけこさしすせそたち",
        ),
        ("It works very well. More follows.", "It works very well."),
        ("We now run Node 22.1 here.", "We now run Node 22.1"),
    ] {
        let article = Article { body: body.into(), ..article() };
        assert_eq!(task.render(&article, &Map::new()).unwrap().user, expected);
    }
}

#[test]
fn token_estimates_suit_the_script() {
    let per_hundred_characters =
        |text: &str| estimate_tokens(&text.repeat(500)) * 100 / (500 * text.chars().count() as u64);
    assert_eq!(estimate_tokens(""), 0);
    assert!((22..30).contains(&per_hundred_characters("The compiler checks every borrow. ")));
    assert!((90..115).contains(&per_hundred_characters("コンパイラは借用を検査します。")));
    assert!((33..50).contains(&per_hundred_characters("let n = v[0].max(12);\n")));
}
