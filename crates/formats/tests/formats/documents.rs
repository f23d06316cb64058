use std::path::Path;

use super::*;

#[test]
fn published_files_give_their_count_and_first_title() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/formats");
    let Ok(expected) = std::fs::read_to_string(folder.join("expected.tsv")) else {
        return println!("skipped: ../shared is absent");
    };
    for line in expected.lines().skip(1) {
        let [file, count, title, ..] = line.split('\t').collect::<Vec<_>>()[..] else { panic!() };
        let imported = import_source(Source::Path(folder.join(file)), json!({}));
        let left_out = imported.skipped.iter().filter(|kind| *kind == "draft" || *kind == "empty");
        assert_eq!(imported.messages, [""; 0]);
        assert_eq!((imported.articles.len() + left_out.count()).to_string(), count, "{file}");
        assert_eq!(imported.articles[0].title, title);
        assert!(!imported.articles.iter().any(|it| it.body.contains("# [Link to")), "{file}");
    }
}

#[test]
fn json_gives_the_same_article_in_any_wrapping() {
    let record = json!({ "id": "1", "title": "t", "body": "<p>kept</p>", "Extra": [1] });
    for text in [
        format!("{record}"),
        format!("{record:#}"),
        format!("[{record}]"),
        format!("{{\"posts\":[{record}]}}"),
        format!("{{\"results\":1,\"data\":[{record}],\"outputs\":null}}"),
    ] {
        assert_eq!(json!(only(import("a.json", &text))), record);
    }
    assert_eq!(only(import("a.json", r#"{"contents": "text", "id": 1}"#)).body, "text");
    assert_refused(import("a.json", "5"), "expected a JSON object");
}

#[test]
fn json_lines_read_the_same_with_any_line_end() {
    // The first line ends where the reader's buffer does.
    let long = json!({ "id": "1", "body": "x".repeat((1 << 18) - 21) });
    let clean = format!("{long}\n{{\"id\":\"2\",\"body\":\"a\\rb\"}}\n\n{{broken\n");
    for name in ["a.jsonl", "a.json"] {
        let expected = import(name, &clean);
        assert_eq!(expected.articles[1].body, "a\rb");
        assert!(expected.messages[0].contains("line 4"), "{:?}", expected.messages);
        let mixed = clean.replacen('\n', "\r", 1);
        for saved in [clean.replace('\n', "\r"), clean.replace('\n', "\r\n"), mixed] {
            let Imported { articles, messages, .. } = import(name, saved);
            assert!(articles == expected.articles);
            assert_eq!(messages, expected.messages);
        }
    }
}

#[test]
fn a_small_text_file_reads_the_same_with_any_line_end() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a\rb\r\nc\n").unwrap();
    assert_eq!(katachi_formats::read_text(file.path()).unwrap(), "a\nb\nc\n");
}

#[test]
fn a_zip_of_markdown_has_ids_from_its_paths() {
    let imported = import(
        "blog.zip",
        zip(&[
            (
                "blog/2026-04-01-a.md",
                b"---\r\ntitle: 1.10\r\ntopics: [x]\r\n---\r\n\r\n<b>a</b>\r\n",
            ),
            ("blog/b/index.md", b"+++\ndraft = true\n+++\nb"),
            ("blog/b/photo.png", b"x"),
            ("blog/c.md", b"---\ntitle: c"),
        ]),
    );
    assert_eq!(
        json!(imported.articles),
        json!([{ "id": "2026-04-01-a", "title": "1.10", "body": "<b>a</b>", "tags": ["x"], "published_at": "2026-04-01T00:00:00Z" }])
    );
    assert_eq!(imported.skipped, ["draft", "attachment"]);
    assert_eq!(imported.messages, ["blog.zip/blog/c.md: the front matter has no closing `---`"]);
}

#[test]
fn a_page_keeps_its_article_and_its_code() {
    let page = r#"<title>Boxes | Site</title><nav>Home</nav><article><h1>Boxes</h1><p>Text</p>
        <pre class="language-rust"><span>let</span> a: Box&lt;T&gt;;<br>  *a</pre><script>x</script></article>"#;
    let article = only(import("a.html", page));
    assert_eq!(article.title, "Boxes");
    assert_eq!(article.body, "Text\n\n```rust\nlet a: Box<T>;\n  *a\n```");
}

#[test]
fn a_heading_loses_its_link_to_itself_and_none_of_its_words() {
    for (heading, markdown) in [
        ("<span><a href='#使い方'><span>Link to<br>\nhere</span></a></span>使い方", "使い方"),
        ("Usage <a href='https://example.com/a#usage'>¶</a>", "Usage"),
        ("<a href='#使い方'>#</a> <code>use</code>", "`use`"),
        ("<a href='#%E4%BD%BF%E3%81%84%E6%96%B9'>使い方</a> (2)", "使い方 (2)"),
        ("<a href='#使い方'>Permalink</a>", "Permalink"),
        ("Unlike <a href='#other'>this</a>", "Unlike [this](#other)"),
    ] {
        let page = format!("<h1>Title<a href='#t'>¶</a></h1><h2 id='使い方'>{heading}</h2><p>Text");
        let article = only(import("a.html", page));
        assert_eq!(article.title, "Title");
        assert_eq!(article.body, format!("## {markdown}\n\nText"));
    }
}

#[test]
fn a_wordpress_post_keeps_its_paragraphs_and_code() {
    let export = "<rss><channel><wp:wxr_version>1.2</wp:wxr_version><item><wp:post_id>7</wp:post_id>\
        <content:encoded><![CDATA[one\n\ntwo\n\n[code lang=\"c\"]a<b\n\nc[/code]]]></content:encoded></item></channel></rss>";
    assert_eq!(only(import("a.xml", export)).body, "one\n\ntwo\n\n```c\na<b\n\nc\n```");
    assert_refused(import("a.xml", export.replace("</channel></rss>", "")), "ends too early");
}

#[test]
fn code_keeps_what_looks_like_a_shortcode() {
    let body = "<p>[codepen 1]</p>[sourcecode]a[code][/sourcecode][code]errors[code] = 1[/code]";
    let feed = format!(
        "<rss><item><guid>1</guid><description><![CDATA[{body}\n]]></description></item></rss>"
    );
    let article = only(import("a.xml", feed));
    assert!(
        article.body.ends_with("```\na[code]\n```\n\n```\nerrors[code] = 1\n```"),
        "{}",
        article.body
    );
    assert!(article.body.contains("codepen 1"), "{}", article.body);
}

#[test]
fn a_page_keeps_a_heading_that_only_ends_in_its_title() {
    let article = only(import("a.html", "<title>Rust</title><h2>Installing Rust</h2><p>Text"));
    assert_eq!(article.title, "Rust");
    assert_eq!(article.body, "## Installing Rust\n\nText");
}

#[test]
fn a_page_takes_its_tags_from_front_matter_before_its_markup() {
    let page = "<meta property='article:tag' content='declared'><p>Text";
    assert_eq!(only(import("a.html", page)).tags, ["declared"]);
    assert_eq!(only(import("a.html", format!("---\ntopics: [x]\n---\n{page}"))).tags, ["x"]);
}
