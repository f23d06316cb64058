use katachi_api::{Cause, Failure, OutputMode, TaskSource, Usage, message};
use katachi_task::{Judgement, Task, Usable};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ERGO, GPT_OSS, HAIKU, compile, in_mode, object, seeded, source};

const ANSWER: &str = r#"{"summary":"要約です。"}"#;

fn judge(task: &Task, reply: &Value) -> Judgement {
    task.judge(reply.to_string().as_bytes())
}

fn claude(text: &str, stop: &str) -> Value {
    let usage = json!({"input_tokens": 10, "output_tokens": 5});
    json!({"content": [{"type": "text", "text": text}], "stop_reason": stop, "usage": usage})
}

fn task_for(schema: Value) -> Task {
    compile(&TaskSource { schema: schema.to_string(), ..in_mode(HAIKU, OutputMode::Prompt) })
}

/// The verdict on an output whose only field is `a`.
fn verdict(field: &Value, value: impl Into<Value>) -> Result<Usable, Failure> {
    let answer = json!({"a": value.into()}).to_string();
    judge(&task_for(object(json!({"a": field}))), &claude(&answer, "end_turn")).verdict
}

#[test]
fn reads_each_dialect() {
    let output: Value = serde_json::from_str(ANSWER).unwrap();
    let claude = |block: Value, stop| {
        json!({
            "content": [{"type": "thinking", "thinking": "{}", "text": null}, block],
            "stop_reason": stop, "stop_details": null,
            "usage": {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 90,
                      "cache_creation_input_tokens": null},
        })
    };
    let converse = |text: Value, tool: Value, stop| {
        json!({
            "output": {"message": {"content": [
                {"text": null, "toolUse": null, "reasoningContent": {"reasoningText": {"text": "{}"}}},
                {"text": text, "toolUse": tool, "reasoningContent": null},
            ]}},
            "stopReason": stop,
            "usage": {"inputTokens": 10, "outputTokens": 5, "totalTokens": 105,
                      "cacheReadInputTokens": 90, "cacheReadInputTokenCount": 90},
        })
    };
    let openai = |message: Value, stop| {
        json!({
            "choices": [{"message": message, "finish_reason": stop}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 5,
                      "prompt_tokens_details": {"cached_tokens": 90}},
        })
    };
    let reasoned = format!("<reasoning>Maybe {{}}?</reasoning>\n{ANSWER}");
    let calls = json!([{"function": {"arguments": ANSWER}}]);
    let (native, tool) = (OutputMode::Native, OutputMode::Tool);
    for (model, mode, reply) in [
        (HAIKU, native, claude(json!({"type": "text", "text": ANSWER}), "end_turn")),
        (HAIKU, tool, claude(json!({"type": "tool_use", "input": output}), "tool_use")),
        (ERGO, native, converse(json!(ANSWER), Value::Null, "end_turn")),
        (ERGO, tool, converse(Value::Null, json!({"input": output}), "tool_use")),
        (GPT_OSS, native, openai(json!({"content": reasoned, "refusal": null}), "stop")),
        (GPT_OSS, tool, openai(json!({"content": null, "tool_calls": calls}), "tool_calls")),
    ] {
        let expected = Judgement {
            usage: Some(Usage { input: 10, output: 5, cache_read: 90, cache_write: 0 }),
            verdict: Ok(Usable { output: output.clone(), flags: Vec::new() }),
        };
        assert_eq!(judge(&compile(&in_mode(model, mode)), &reply), expected, "{reply}");
    }
}

#[test]
fn the_stop_reason_outranks_valid_json() {
    let task = compile(&source(HAIKU));
    for (stop, cause) in [
        ("max_tokens", Cause::Truncated),
        ("stop_sequence", Cause::Truncated),
        ("model_context_window_exceeded", Cause::TooLong),
        ("refusal", Cause::Refused),
        ("schema_enforcement_failed", Cause::Invalid),
        ("never_seen_before", Cause::Transient),
    ] {
        let judgement = judge(&task, &claude(ANSWER, stop));
        assert_eq!(judgement.usage.unwrap().output, 5);
        let failure = judgement.verdict.unwrap_err();
        assert!(failure.cause == cause && failure.message.contains(stop), "{failure:?}");
    }
    let mut guarded = claude(ANSWER, "end_turn");
    guarded["amazon-bedrock-guardrailAction"] = json!("INTERVENED");
    assert_eq!(judge(&task, &guarded).verdict.unwrap_err().cause, Cause::Refused);

    let refused = json!({"choices": [{"message": {"refusal": "No"}, "finish_reason": "stop"}]});
    let failure = judge(&compile(&source(GPT_OSS)), &refused).verdict.unwrap_err();
    let reason =
        message!("The model declined (refusal: No).", "モデルが回答を断りました（refusal: No）。");
    assert_eq!(failure, Failure::worded(Cause::Refused, reason));
}

#[test]
fn an_unreadable_reply_has_no_usage() {
    for model in [HAIKU, GPT_OSS, ERGO] {
        for reply in ["", "{}", "null", "<html>", "{\"usage\": {}}", &"[".repeat(10_000)] {
            let judgement = compile(&source(model)).judge(reply.as_bytes());
            assert_eq!(judgement.usage, None);
            assert_eq!(judgement.verdict.unwrap_err().cause, Cause::Transient);
        }
    }
}

#[test]
fn tool_mode_wants_a_call() {
    let task = compile(&in_mode(HAIKU, OutputMode::Tool));
    let failure = judge(&task, &claude(ANSWER, "end_turn")).verdict.unwrap_err();
    assert_eq!(
        (failure.cause, &*failure.message),
        (Cause::Invalid, "The tool was called 0 times, not once.")
    );
}

#[test]
fn violations_name_their_fields_and_stay_short() {
    let score = object(json!({"n": {"type": "integer", "maximum": 5}}));
    let task = task_for(object(json!({
        "scores": {"type": "array", "items": {"anyOf": [{"type": "null"}, score]}},
        "day": {"type": "string", "format": "date"},
        "level": {"enum": ["low", "high"]},
        "text": {"type": "string", "maxLength": 10},
        "title": {"type": "string"},
    })));
    let failure =
        |answer: Value| judge(&task, &claude(&answer.to_string(), "end_turn")).verdict.unwrap_err();
    let text = "長".repeat(5_000);
    let many =
        failure(json!({"scores": [{"n": 6}], "day": "soon", "level": "mid", "text": text, "x": 1}));
    assert_eq!(many.cause, Cause::Invalid);
    insta::assert_snapshot!(many.message.replace("; ", "\n"));

    let flood = failure(json!({"scores": vec![json!({"n": 6}); 1_000]})).message;
    assert!(flood.len() < 600 && flood.ends_with("; and 996 more."), "{flood}");
}

#[test]
fn blanks_and_placeholders_are_hollow() {
    let text = json!({"type": "string"});
    for value in [
        "",
        " \n　",
        "...",
        "…",
        "-",
        "N/A",
        "n/a.",
        "Ｎ／Ａ",
        "TODO",
        "[TBD]",
        "なし",
        "（特になし）。",
    ] {
        let reason = message!("`a` is blank or a placeholder.", "`a` が空か、仮の値です。");
        let expected = Failure::worded(Cause::Hollow, reason);
        assert_eq!(verdict(&text, value), Err(expected), "{value}");
    }
    for value in [
        "C",
        "R",
        "0",
        "Go",
        "C++",
        ".NET",
        "Na",
        "[]",
        "梨",
        "TODO リスト",
        "問題なし",
        "おはなし",
    ] {
        assert!(verdict(&text, value).is_ok(), "{value}");
    }
}

#[test]
fn hollow_depends_on_what_the_schema_requires() {
    let text = json!({"type": "string"});
    let list = |item: &Value| json!({"type": "array", "items": item});
    let optional = json!({"type": "object", "properties": {"b": text}});
    let kind = |kind, note: &Value| object(json!({"kind": {"const": kind}, "note": note}));
    let may_be_empty = json!({"type": "string", "minLength": 0});
    let union = json!({"oneOf": [kind("ok", &may_be_empty), kind("bad", &text)]});
    for (field, value, hollow) in [
        (may_be_empty.clone(), json!(""), None),
        (json!({"enum": ["N/A", "yes"]}), json!("n/a"), None),
        (json!({"const": ""}), json!(""), None),
        (json!({"type": ["string", "null"]}), json!(null), None),
        (optional, json!({"b": ""}), None),
        (list(&text), json!(["todo", "null"]), None),
        (union.clone(), json!({"kind": "ok", "note": ""}), None),
        (union, json!({"kind": "bad", "note": ""}), Some("`a.note`")),
        (json!({"type": "string", "minLength": 1}), json!(""), Some("`a`")),
        (list(&text), json!(["Go", " "]), Some("`a.1`")),
        (list(&json!({"$ref": "#"})), json!([{"a": []}]), None),
        (list(&object(json!({"b": text}))), json!([{"b": "x"}, {"b": "N/A"}]), Some("`a.1.b`")),
    ] {
        let expected = hollow.map(|field| format!("{field} is blank or a placeholder."));
        assert_eq!(
            verdict(&field, value).err().map(|failure| failure.message),
            expected,
            "{field}"
        );
    }
    let mut referring = object(json!({"a": {"$ref": "#/$defs/中 身"}}));
    referring["$defs"]["中 身"] = object(json!({"b": text}));
    let judgement = judge(&task_for(referring), &claude(r#"{"a":{"b":""}}"#, "end_turn"));
    assert_eq!(judgement.verdict.unwrap_err().cause, Cause::Hollow);
}

#[test]
fn long_text_is_cut_at_a_sentence_end_or_not_at_all() {
    for (limit, text, expected) in [
        (12, "一文目です。二文目です。三文目です。", Some("一文目です。二文目です。")),
        (12, "最初の文です。彼は「速い。軽い」と言った。", Some("最初の文です。")),
        (12, "はい。とても長くて終わらない二文目です。", None),
        (30, "It is very fast. It needs v1.2 or later.", Some("It is very fast.")),
        (30, "He said \"it works.\" Then he left for good.", Some("He said \"it works.\"")),
        (30, "It compares Rust vs. Go in some depth.", None),
        (30, "Use a runtime, e.g. Node.js or another.", None),
        (30, "It is sold in the U.S. And elsewhere too.", None),
    ] {
        let nullable = json!({"anyOf": [{"type": "string", "maxLength": limit}, {"type": "null"}]});
        match (verdict(&nullable, text), expected) {
            (Ok(Usable { output, flags }), Some(expected)) => {
                assert_eq!(output["a"], expected);
                let flags: Vec<_> = flags.iter().map(|f| (&*f.check, &*f.field)).collect();
                assert_eq!(flags, [("repaired-length", "a")]);
            }
            (Err(failure), None) => {
                assert!(failure.message.contains("over the limit"), "{failure}")
            }
            (verdict, _) => panic!("{text}: {verdict:?}"),
        }
    }
}

#[test]
fn enum_case_is_repaired_only_when_unambiguous() {
    let field = json!({"type": "array", "items": {"enum": ["GitHub", "Go", "GO"]}});
    let usable = verdict(&field, json!(["Go", "github"])).unwrap();
    assert_eq!(usable.output["a"], json!(["Go", "GitHub"]));
    assert_eq!((&*usable.flags[0].check, &*usable.flags[0].field), ("repaired-enum-case", "a.1"));
    assert_eq!(verdict(&field, json!(["go"])).unwrap_err().cause, Cause::Invalid);
}

#[test]
fn a_code_fence_is_removed_only_in_prompt_mode() {
    let checks = |mode, text: &str| {
        let verdict = judge(&compile(&in_mode(HAIKU, mode)), &claude(text, "end_turn")).verdict;
        let checks = |usable: Usable| Vec::from_iter(usable.flags.into_iter().map(|f| f.check));
        verdict.map(checks).map_err(|failure| failure.cause)
    };
    let fenced = format!("```json\n{ANSWER}\n```");
    let repaired = Ok(vec!["repaired-code-fence".to_owned()]);
    assert_eq!(checks(OutputMode::Prompt, &fenced), repaired);
    assert_eq!(checks(OutputMode::Prompt, &format!("Here it is:\n{fenced}\n")), repaired);
    assert_eq!(checks(OutputMode::Prompt, "```\n{\"summary\":\"Use ```sh```.\"}\n```"), repaired);
    assert_eq!(checks(OutputMode::Prompt, "{\"summary\":\"Use ```sh```.\"}"), Ok(Vec::new()));
    assert_eq!(checks(OutputMode::Prompt, &format!("{fenced}\n{fenced}")), Err(Cause::Invalid));
    assert_eq!(checks(OutputMode::Native, &fenced), Err(Cause::Invalid));
}

#[test]
fn a_usable_text_fits_and_any_change_is_flagged() {
    let task = compile(&source(HAIKU));
    proptest!(seeded(), |(text in "[aA1形😀 \n.。!？「」()\"]{0,80}")| {
        let answer = json!({"summary": text}).to_string();
        if let Ok(usable) = judge(&task, &claude(&answer, "end_turn")).verdict {
            let kept = usable.output["summary"].as_str().unwrap();
            prop_assert!(text.starts_with(kept) && kept.chars().count() <= 40);
            prop_assert_eq!(usable.flags.len(), usize::from(kept != text));
        }
    });
}
