use katachi_api::{Dialect, Effort, OutputMode, Route, TaskSource};
use katachi_task::{Adjustment, Request};
use serde_json::{Value, json};

use crate::{ERGO, GPT_OSS, HAIKU, NOVA, compile, in_mode, prompt, source};

fn request(source: &TaskSource, adjustment: &Adjustment, route: Route) -> Request {
    let task = compile(source);
    task.request(&prompt(&task), adjustment, route)
}

fn body(source: &TaskSource, route: Route) -> Value {
    serde_json::from_slice(&request(source, &Adjustment::default(), route).body).unwrap()
}

#[test]
fn exact_requests() {
    for (dialect, model) in [("claude", HAIKU), ("openai", GPT_OSS), ("converse", ERGO)] {
        for &mode in OutputMode::ALL {
            let on = |route| request(&in_mode(model, mode), &Adjustment::default(), route);
            let sent = on(Route::OnDemand);
            assert_eq!(sent, on(Route::Batch));
            assert!(sent.input_bound > sent.body.len() as u64);

            let line = String::from_utf8(sent.body).unwrap();
            let json: Value = serde_json::from_str(&line).unwrap();
            // The bytes are the snapshot without its indentation.
            assert_eq!(line, json.to_string());
            insta::assert_snapshot!(format!("{dialect}-{mode}"), format!("{json:#}"));
        }
    }
}

#[test]
fn the_cache_marker_follows_the_system_prompt() {
    let mut claude = body(&source(HAIKU), Route::OnDemand);
    claude["system"][0]["cache_control"] = json!({"type": "ephemeral"});
    assert_eq!(body(&source(HAIKU), Route::Cached), claude);

    let mut nova = body(&source(NOVA), Route::OnDemand);
    nova["system"].as_array_mut().unwrap().push(json!({"cachePoint": {"type": "default"}}));
    assert_eq!(body(&source(NOVA), Route::Cached), nova);
}

#[test]
fn an_empty_system_prompt_is_left_out() {
    for model in [HAIKU, GPT_OSS, ERGO] {
        let body = body(&TaskSource { system: "\n".into(), ..source(model) }, Route::Cached);
        assert!(!body.to_string().contains("system"), "{body}");
    }
}

#[test]
fn each_model_thinks_as_little_as_it_can_unless_asked() {
    let (low, max) = (Some(Effort::Low), Some(Effort::Max));
    let kind = |kind| json!({"type": kind});
    let budget = json!({"type": "enabled", "budget_tokens": 2048});
    for (model, (thinking, effort), sent_thinking, sent_effort, tool_choice) in [
        ("haiku-4-5-20251001-v1:0", (None, None), Value::Null, None, "tool"),
        ("haiku-4-5-20251001-v1:0", (Some(true), None), budget, None, "auto"),
        ("opus-4-7", (None, low), Value::Null, low, "tool"),
        ("opus-4-7", (Some(true), None), kind("adaptive"), None, "auto"),
        ("haiku-5-5", (None, None), kind("disabled"), None, "tool"),
        ("haiku-5-5", (None, max), kind("adaptive"), max, "auto"),
        ("sonnet-5-5", (Some(false), None), kind("between_tools"), None, "auto"),
        ("opus-5-5", (None, None), Value::Null, low, "auto"),
        ("opus-5-5", (Some(true), None), Value::Null, None, "auto"),
    ] {
        let mut source = in_mode(&format!("us.anthropic.claude-{model}"), OutputMode::Tool);
        (source.settings.thinking, source.settings.effort) = (thinking, effort);
        let body = body(&source, Route::OnDemand);
        assert_eq!(body["thinking"], sent_thinking, "{model}");
        assert_eq!(body["output_config"]["effort"], json!(sent_effort), "{model}");
        assert_eq!(body["tool_choice"]["type"], tool_choice, "{model}");
        let asks_for_the_tool = body["system"].to_string().contains("calling the");
        assert_eq!(asks_for_the_tool, tool_choice == "auto");
    }
}

#[test]
fn nova_gets_a_forced_tool_that_is_not_strict() {
    let tools = &body(&in_mode(NOVA, OutputMode::Tool), Route::OnDemand)["toolConfig"];
    assert_eq!(tools["toolChoice"], json!({"tool": {"name": "record_output"}}));
    assert_eq!(tools["tools"][0]["toolSpec"].get("strict"), None);
}

#[test]
fn a_claude_request_can_be_shown_as_converse() {
    let mut source = source("global.anthropic.claude-opus-5");
    source.settings.effort = Some(Effort::Medium);
    let task = compile(&source);
    let shown = task.request_as(Dialect::Converse, &prompt(&task), &<_>::default(), Route::Batch);
    let shown: Value = serde_json::from_slice(&shown.body).unwrap();
    assert_eq!(shown["additionalModelRequestFields"], json!({"thinking": {"type": "disabled"}}));
    assert_eq!(shown["outputConfig"]["effort"], "medium");
    let schema = &shown["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"];
    assert_eq!(
        *schema,
        body(&source, Route::Batch)["output_config"]["format"]["schema"].to_string()
    );
}

#[test]
fn a_retry_changes_only_the_budget_and_the_user_message() {
    let correction = Some("`summary` is missing.".into());
    let adjustment = Adjustment { max_tokens: Some(999_999), correction, note: None };
    let retry = request(&source(HAIKU), &adjustment, Route::Cached);
    assert_eq!(retry.max_tokens, 64_000);

    let mut expected = body(&source(HAIKU), Route::Cached);
    expected["max_tokens"] = json!(64_000);
    let text = &mut expected["messages"][0]["content"][0]["text"];
    *text = json!(format!(
        "{}\n\nAn earlier answer to this request was rejected: \"`summary` is missing.\" \
         Give the whole answer again, without that fault.",
        text.as_str().unwrap()
    ));
    assert_eq!(serde_json::from_slice::<Value>(&retry.body).unwrap(), expected);
}
