use katachi_api::{Cause, OutputMode, Usage};
use katachi_task::{Judgement, StreamedReply};
use serde_json::{Value, json};

use crate::{ERGO, GPT_OSS, HAIKU, compile, in_mode, model};

const PIECES: [&str; 3] = ["{\"summary\":", "\"要約", "です。\"}"];

fn claude(mode: OutputMode) -> Vec<Value> {
    let (block, member, stop) = match mode {
        OutputMode::Tool => (json!({"type": "tool_use", "name": "t"}), "partial_json", "tool_use"),
        _ => (json!({"type": "text", "text": ""}), "text", "end_turn"),
    };
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1}}}),
        delta(0, json!({"thinking": "Hmm."})),
        json!({"type": "content_block_start", "index": 1, "content_block": block}),
    ];
    events.extend(PIECES.map(|piece| delta(1, json!({member: piece}))));
    let usage = json!({"input_tokens": null, "output_tokens": 5});
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn openai(mode: OutputMode) -> Vec<Value> {
    let chunk =
        |delta| json!({"choices": [{"delta": delta, "finish_reason": null}], "usage": null});
    let reasoning = ["<reas", "oning>Hmm {}.</reas", "oning>"];
    let mut events = Vec::from(reasoning.map(|piece| chunk(json!({"content": piece}))));
    events.extend(PIECES.map(|piece| match mode {
        OutputMode::Tool => {
            chunk(json!({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}))
        }
        _ => chunk(json!({"content": piece})),
    }));
    let mut last = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    match mode {
        OutputMode::Tool => last["usage"] = json!({"prompt_tokens": 10, "completion_tokens": 5}),
        _ => {
            last["amazon-bedrock-invocationMetrics"] =
                json!({"inputTokenCount": 10, "outputTokenCount": 5})
        }
    }
    events.push(last);
    events
}

fn converse(mode: OutputMode) -> Vec<Value> {
    let delta =
        |index, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
    let mut events = vec![
        json!({"messageStart": {"role": "assistant"}}),
        delta(0, json!({"reasoningContent": {"text": "Hmm."}})),
    ];
    events.extend(PIECES.map(|piece| match mode {
        OutputMode::Tool => delta(1, json!({"toolUse": {"input": piece}})),
        _ => delta(1, json!({"text": piece})),
    }));
    events.push(json!({"messageStop": {"stopReason": "end_turn"}}));
    events.push(json!({"metadata": {"usage": {"inputTokens": 10, "outputTokens": 5}}}));
    events
}

#[test]
fn only_a_whole_stream_is_usable() {
    for mode in [OutputMode::Native, OutputMode::Tool] {
        for (id, events) in [(HAIKU, claude(mode)), (GPT_OSS, openai(mode)), (ERGO, converse(mode))]
        {
            let task = compile(&in_mode(id, mode));
            let play = |events: &[String]| -> (String, Judgement) {
                let mut stream = StreamedReply::new(model(id).dialect);
                let shown =
                    events.iter().filter_map(|event| stream.push(event.as_bytes())).collect();
                (shown, task.judge(&stream.finish()))
            };
            let mut events: Vec<_> = events.iter().map(Value::to_string).collect();

            let (shown, whole) = play(&events);
            assert_eq!(shown, PIECES.concat());
            assert_eq!(whole.usage, Some(Usage { input: 10, output: 5, ..Usage::default() }));
            assert_eq!(whole.verdict.unwrap().output, json!({"summary": "要約です。"}));

            for length in 0..events.len() {
                let (_, early) = play(&events[..length]);
                assert_eq!(
                    (early.usage, early.verdict.unwrap_err().cause),
                    (None, Cause::Transient)
                );
            }
            events.insert(2, "{\"garbled".into());
            assert_eq!(play(&events).1.verdict.unwrap_err().cause, Cause::Transient);
        }
    }
}
