//! The manual holds: its commands work, its links lead somewhere, and its reference is whole.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;
use tokio::process::Command;

use crate::support::console::Console;
use crate::support::{Katachi, run};

/// A shell block is run unless its first line is one of these.
const REASONS_NOT_TO_RUN: [&str; 2] = [
    "# Untested: needs a live AWS account.",
    "# Not run by the docs test: builds or tests Katachi itself.",
];

/// The languages of blocks that hold no commands.
const OTHER_LANGUAGES: [&str; 8] =
    ["ini", "jinja", "json", "nginx", "python", "text", "toml", "yaml"];

/// The files that the pages take the reader to have.
const SAMPLES: [(&str, &str); 3] = [
    ("articles.jsonl", include_str!("../server/demo/articles.jsonl")),
    ("posts.csv", "id,題名,原稿,公開日\np1,索引,索引は検索を速くします。,2026-04-01 09:30\n"),
    ("old-summaries.csv", "id,summary_ja\npostgres-skip-locked-queue,キューの作り方です。\n"),
];

const SHELL_SETUP: &str = "set -euxo pipefail\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n";

#[tokio::test]
async fn the_commands_of_each_page_work_in_order() {
    for page in pages() {
        let script = page.script();
        if script.is_empty() {
            continue;
        }
        let console = Console::new().await;
        for (name, contents) in SAMPLES {
            console.katachi.write(name, contents);
        }
        console.katachi.ok("import articles.jsonl").await;

        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let script = script
            .replace("http://127.0.0.1:8420", &console.server.url)
            .replace("127.0.0.1:8421", &free.to_string());
        let mut shell = bash(&console.katachi, &format!("{SHELL_SETUP}{script}"));
        let ran = tokio::time::timeout(Duration::from_secs(300), run(&mut shell)).await;
        let name = page.path.display();
        let ran = ran.unwrap_or_else(|_| panic!("a command of {name} never returned"));
        assert!(ran.success, "{name}\n{}", ran.stderr);
    }
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link.as_str(), ""));
            let target = match file {
                "" => page.path.clone(),
                file => page.path.parent().unwrap().join(file),
            };
            let resolves = target.exists()
                && (anchor.is_empty() || Page::read(target).anchors.contains(anchor));
            if !resolves {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(root().join("README.md"));
    let linked: Vec<_> = readme.links.iter().map(|link| root().join(link)).collect();
    for page in pages() {
        assert!(page.path == readme.path || linked.contains(&page.path), "{:?}", page.path);
    }
}

#[tokio::test]
async fn the_reference_has_every_command_flag_and_variable() {
    let katachi = Katachi::new().await;
    let (cli, settings) = (include_str!("../docs/cli.md"), include_str!("../docs/settings.md"));
    let global = options(&katachi.ok("--help").await);
    let reference = options(&format!("{cli}{settings}"));
    let mut missing: Vec<String> = global.difference(&reference).cloned().collect();

    let mut unread = vec![String::new()];
    while let Some(command) = unread.pop() {
        let help = katachi.ok(&format!("{command} --help")).await;
        if let Some((_, list)) = help.split_once("\nCommands:\n") {
            let lines = list.lines().take_while(|line| !line.is_empty());
            let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
            let names = names.filter(|name| !["", "help"].contains(name));
            unread.extend(names.map(|name| format!("{command} {name}")));
            continue;
        }
        let headings = [format!("`katachi{command}`"), format!("`katachi{command} ")];
        let section = cli.split("\n##").find(|section| {
            let heading = section.lines().next().unwrap_or_default();
            headings.iter().any(|wanted| heading.contains(wanted.as_str()))
        });
        let Some(section) = section else {
            missing.push(command);
            continue;
        };
        let documented = &options(section) | &global;
        let wanted = options(&help);
        missing.extend(wanted.difference(&documented).map(|name| format!("{command} {name}")));
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[tokio::test]
async fn bash_completes_commands_and_flags() {
    let script = r#"
        source <(katachi completions bash)
        COMP_WORDS=(katachi unp) COMP_CWORD=1
        _katachi katachi unp katachi; echo "${COMPREPLY[@]}"
        COMP_WORDS=(katachi run --max) COMP_CWORD=2
        _katachi katachi --max run; echo "${COMPREPLY[@]}"
    "#;
    let katachi = Katachi::new().await;
    let ran = run(&mut bash(&katachi, script)).await;
    assert_eq!(ran.stdout, "unpublish\n--max-cost\n", "{}", ran.stderr);
}

#[tokio::test]
async fn the_template_grants_what_the_doctor_asks_for() {
    // As CloudFormation would fill it in, for the account that the tests use.
    let template = include_str!("../deploy/cloudformation.yaml")
        .replace("!Sub ", "")
        .replace('!', "")
        .replace("${AWS::Partition}", "aws")
        .replace("${AWS::Region}", "us-east-1")
        .replace("SourceAccount: ${AWS::AccountId}", "SourceAccount: '123456789012'")
        .replace("${AWS::AccountId}", "123456789012")
        .replace("${Bucket.Arn}", "arn:aws:s3:::bucket")
        .replace("${BatchRole.Arn}", "arn:aws:iam::123456789012:role/batch");
    let template: Value = serde_saphyr::from_str(&template).unwrap();
    let role = &template["Resources"]["BatchRole"]["Properties"];
    let granted = [
        &template["Resources"]["CallerPolicy"]["Properties"]["PolicyDocument"],
        &role["Policies"][0]["PolicyDocument"],
        &role["AssumeRolePolicyDocument"],
    ];
    let diagnosis = Katachi::new().await.json("doctor").await;
    let asked = diagnosis["policies"].as_array().unwrap().iter().map(|policy| &policy["document"]);
    assert_eq!(
        Vec::from(granted.map(without_models)),
        asked.map(without_models).collect::<Vec<_>>()
    );
}

/// The doctor names the models in use, where the template has a pattern.
fn without_models(policy: &Value) -> Value {
    let is_model = |arn: &str| arn.contains(":foundation-model/") || arn.contains("profile/");
    let mut policy = policy.clone();
    for statement in policy["Statement"].as_array_mut().unwrap() {
        if let Some(Value::Array(resources)) = statement.get_mut("Resource") {
            resources.retain(|arn| !is_model(arn.as_str().unwrap()));
        }
    }
    policy
}

#[derive(Default)]
struct Page {
    path: PathBuf,
    /// Each block of code, after its language.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    anchors: BTreeSet<String>,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let markdown = fs::read_to_string(&path).unwrap();
        let mut page = Self { path, ..Self::default() };
        let (mut language, mut text) = (String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(name) => name.to_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => _ = page.anchors.insert(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                _ => {}
            }
        }
        page
    }

    /// The blocks to run, as one script.
    fn script(&self) -> String {
        let mut script = String::new();
        for (language, code) in &self.blocks {
            assert!(
                language == "sh" || OTHER_LANGUAGES.contains(&language.as_str()),
                "{}: commands go in an `sh` block, and any other names its language:\n{code}",
                self.path.display(),
            );
            if language == "sh" && !REASONS_NOT_TO_RUN.iter().any(|why| code.starts_with(*why)) {
                script.push_str(code);
            }
        }
        script
    }
}

fn pages() -> Vec<Page> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name)));
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Page::read).collect()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let dashed = heading.to_lowercase().replace(' ', "-");
    dashed.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
}

/// The long flags and the variables that a text names.
fn options(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    let is_option = |word: &&str| word.starts_with("--") || word.starts_with("KATACHI_");
    words.filter(is_option).map(String::from).collect()
}

/// A shell with an installation's folder and settings, and the binary on its PATH.
fn bash(katachi: &Katachi, script: &str) -> Command {
    let (binary, bin) = (katachi.command(""), katachi.path("bin"));
    let binary = binary.as_std();
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(binary.get_program(), bin.join("katachi")).unwrap();

    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(katachi.path(""));
    bash.stdin(Stdio::null()).kill_on_drop(true).env_clear();
    bash.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
    bash.env("PATH", format!("{}:{}", bin.display(), env::var("PATH").unwrap()));
    bash
}
