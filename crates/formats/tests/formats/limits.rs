use super::*;

#[test]
fn a_record_over_the_limit_is_refused_in_every_format() {
    let long = "x".repeat(8_100_000);
    for (name, text) in [
        ("a.jsonl", format!("{{\"body\":\"{long}\"}}")),
        ("a.json", format!("[{{\"body\":\"{long}\"}}]")),
        ("a.csv", format!("id,body\n1,{long}")),
        ("a.xml", format!("<rss><item><title>{long}</title></item></rss>")),
        ("a.md", long.clone()),
    ] {
        assert_refused(import(name, text), "limit of 8 MB");
    }
}

#[test]
fn packing_is_limited() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&[b'x'; 1_000_000]).unwrap();
    let gzip = gzip.finish().unwrap().repeat(120);
    assert_refused(import("a.zip", zip(&[("a.jsonl.gz", &gzip)])), "100 times its size");
    assert_refused(
        import("a.zip", zip(&[("b.zip", &zip(&[("c.md", b"c")]))])),
        "inside an archive",
    );
}

#[test]
fn nesting_and_expansion_are_limited() {
    let aliases: String =
        (1..10).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    for (name, text, cause) in [
        ("a.html", "<div>".repeat(100_000), "128 levels"),
        ("a.html", "<div>".repeat(129) + "x", "128 levels"),
        ("a.json", "[".repeat(100_000), "recursion limit"),
        ("a.xml", format!("<rss>{}", "<a>".repeat(100_000)), "200 levels"),
        ("a.xml", "<!DOCTYPE rss [<!ENTITY a \"b\">]><rss/>".into(), "XML entities"),
        ("a.md", format!("---\na0: &a0 x\n{aliases}---\nx"), "front matter cannot be read"),
    ] {
        assert_refused(import(name, text), cause);
    }
    assert_eq!(only(import("a.html", "<div>".repeat(128) + "x")).body, "x");
}
