use aws_smithy_eventstream::frame::read_message_from;
use base64::prelude::{BASE64_STANDARD, Engine};
use katachi_sandbox::Options;
use serde_json::{Value, json};

use crate::client::*;

#[tokio::test]
async fn text_comes_from_the_article_in_the_language_asked_for() {
    let client = Client::start().await;
    let output = client.output(&summary("検索基盤の移行")).await;
    let field = |name: &str| output[name].as_str().unwrap();
    assert!(field("summary_ja").contains("検索基盤の移行"));
    let mentions = |name| field(name).matches("PostgreSQL").count();
    assert_eq!(mentions("detail_ja"), mentions("detail_en"), "{output}");
    assert_eq!(field("detail_ja").matches('。').count(), field("detail_en").matches('.').count());
    assert!(field("detail_en").is_ascii() && field("detail_en").contains("PostgreSQL"), "{output}");
    assert!(
        field("detail_en").len() > field("summary_en").len()
            && !field("detail_en").contains(field("summary_en"))
    );
}

#[tokio::test]
async fn a_reply_depends_on_the_seed_and_the_article_but_not_on_a_correction() {
    let client = Client::start().await;
    let first = client.output(&summary("題")).await;
    let mut retry = summary("題");
    retry["messages"][0]["content"] =
        format!("{}\n\nYour last reply was too long.", article("題")).into();
    assert_eq!(client.output(&retry).await, first);
    client.output(&summary("別の題")).await;
    let calls = client.sandbox.ledger().calls;
    assert!(calls[0].article == calls[1].article && calls[0].article != calls[2].article);

    let reseeded = Client::with(Options { seed: 7, ..Options::default() }).await;
    assert_ne!(reseeded.output(&summary("題")).await, first);
}

#[tokio::test]
async fn every_dialect_and_output_mode_gives_the_same_output() {
    let client = Client::start().await;
    let (schema, message) = (summary_schema(), article("題"));
    let expected = client.output(&summary("題")).await;

    let quoted = format!("Follow the <schema> below.\n<schema>\n{schema:#}\n</schema>");
    assert_eq!(client.output(&with(plain(&message), json!({ "system": quoted }))).await, expected);

    let tools = json!({ "tools": [{ "name": "out", "input_schema": schema }], "tool_choice": { "type": "tool", "name": "out" } });
    let reply = client.reply(HAIKU, "invoke", &with(plain(&message), tools)).await;
    assert_eq!(
        (&reply["content"][0]["input"], &reply["stop_reason"]),
        (&expected, &json!("tool_use"))
    );

    let reply = client.reply(HAIKU, "converse", &converse("題")).await;
    assert_eq!(parse(&reply["output"]["message"]["content"][0]["text"]), expected);

    let nova = json!({
        "messages": converse("題")["messages"],
        "toolConfig": { "tools": [{ "toolSpec": { "name": "out", "inputSchema": { "json": schema } } }] },
    });
    let reply = client.reply(NOVA, "invoke", &nova).await;
    assert_eq!(reply["output"]["message"]["content"][0]["toolUse"]["input"], expected);

    let chat = json!({
        "messages": [{ "role": "user", "content": message }],
        "response_format": { "type": "json_schema", "json_schema": { "name": "out", "schema": schema } },
    });
    let reply = client.reply("qwen.qwen3-32b-v1:0", "invoke", &chat).await;
    assert_eq!(parse(&reply["choices"][0]["message"]["content"]), expected);

    let reply = client.reply(GPT_OSS, "invoke", &chat).await;
    let (reasoning, answer) = reply["choices"][0]["message"]["content"]
        .as_str()
        .unwrap()
        .split_once("</reasoning>")
        .unwrap();
    assert!(
        reasoning.starts_with("<reasoning>") && parse(&answer.into())["summary_ja"].is_string()
    );
}

#[tokio::test]
async fn thinking_comes_first_and_spends_the_budget() {
    let client = Client::start().await;
    let reply = client.reply(OPUS_5, "invoke", &summary("題")).await;
    assert_eq!(
        (&reply["content"][0]["thinking"], &reply["content"][1]["type"]),
        (&json!(""), &json!("text"))
    );

    let starved =
        client.reply(OPUS_5, "invoke", &with(summary("題"), json!({ "max_tokens": 50 }))).await;
    assert_eq!(starved["content"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&starved["stop_reason"], &starved["usage"]["output_tokens"]),
        (&json!("max_tokens"), &json!(50))
    );
}

#[tokio::test]
async fn a_reply_is_cut_at_max_tokens() {
    let client = Client::start().await;
    let whole = client.reply(HAIKU, "invoke", &summary("題")).await;
    let limited = async |tokens: u64| {
        client.reply(HAIKU, "invoke", &with(summary("題"), json!({ "max_tokens": tokens }))).await
    };
    let needed = whole["usage"]["output_tokens"].as_u64().unwrap();
    assert_eq!(limited(needed).await, whole);
    let cut = limited(needed - 1).await;
    assert_eq!(cut["stop_reason"], "max_tokens");
    let (whole, cut) = (
        whole["content"][0]["text"].as_str().unwrap(),
        cut["content"][0]["text"].as_str().unwrap(),
    );
    assert!(whole.starts_with(cut) && cut.len() < whole.len());
}

#[tokio::test]
async fn hints_are_honoured_like_keywords() {
    let client = Client::start().await;
    let bounds = [
        (json!({ "type": "string" }), json!({ "maxLength": 30 })),
        (json!({ "type": "string" }), json!({ "minLength": 400, "maxLength": 410 })),
        (json!({ "type": "integer" }), json!({ "minimum": 70, "maximum": 75 })),
        (json!({ "type": "integer" }), json!({ "exclusiveMaximum": -3, "multipleOf": 15 })),
        (json!({ "type": "number" }), json!({ "exclusiveMinimum": 0, "maximum": 1 })),
        (json!({ "type": "array", "items": { "type": "string" } }), json!({ "maxItems": 2 })),
        (json!({ "type": "array", "items": { "type": "boolean" } }), json!({ "minItems": 6 })),
        (json!({ "anyOf": [{ "type": "null" }, { "type": "string" }] }), json!({ "maxLength": 5 })),
        (
            json!({ "type": "string", "pattern": r"^[A-Z]{2}-\d+(x|y)?$" }),
            json!({ "maxLength": 20 }),
        ),
    ];
    for (schema, bounds) in bounds {
        let hints: Vec<_> = bounds
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, bound)| format!("{key}: {bound}"))
            .collect();
        let lowered = with(
            schema.clone(),
            json!({ "description": format!("A value. ({})", hints.join(", ")) }),
        );
        let authored = with(schema, bounds);
        for n in 0..10 {
            let output =
                client.output(&native(&format!("題{n}"), &object(json!({ "a": lowered })))).await;
            assert!(jsonschema::is_valid(&authored, &output["a"]), "{authored}: {output}");
        }
    }
}

#[tokio::test]
async fn unchecked_schemas_are_always_answered() {
    let client = Client::start().await;
    let own = [
        json!({ "$ref": "#" }),
        object(json!({ "left": { "$ref": "#" }, "right": { "$ref": "#" } })),
        json!({ "type": "array", "minItems": 1e12, "items": { "$ref": "#" } }),
        json!({ "type": "string", "minLength": 1e12 }),
        json!({ "type": "string", "pattern": "((a{999}){999}){999}" }),
    ];
    let real =
        shared_lines("schemas/real-world.jsonl").into_iter().map(|mut case| case["schema"].take());
    for schema in own.into_iter().chain(real) {
        let body =
            with(plain(&article("題")), json!({ "system": format!("<schema>{schema}</schema>") }));
        assert!(client.reply(HAIKU, "invoke", &body).await["content"][0]["text"].is_string());
    }
}

#[tokio::test]
async fn tags_come_from_the_list() {
    let client = Client::start().await;
    let schema = object(json!({ "tags": { "type": "array", "items": { "type": "string" } } }));
    let tags = async |list: &str| {
        let body = with(
            native("題", &schema),
            json!({ "system": format!("Choose from <tags>.\n<tags>\n{list}\n</tags>") }),
        );
        client.output(&body).await["tags"].take()
    };
    assert_eq!(
        tags("Go\nGrafana\nPost\nPostgreSQL\n監視").await,
        json!(["PostgreSQL", "監視", "Grafana"])
    );
    assert_eq!(tags("Ada\nElm\nLua\nZig").await, json!(["Ada", "Elm", "Lua"]));
}

#[tokio::test]
async fn streams_carry_the_same_reply() {
    let client = Client::start().await;
    let whole = client.reply(OPUS_5, "invoke", &summary("題")).await;
    let payloads = async |operation, body| {
        let mut bytes =
            client.model(OPUS_5, operation, &body).send().await.unwrap().bytes().await.unwrap();
        std::iter::from_fn(move || {
            (!bytes.is_empty()).then(|| read_message_from(&mut bytes).unwrap())
        })
        .map(|message| serde_json::from_slice::<Value>(message.payload()).unwrap())
    };
    let text = |events: Vec<Value>| {
        events.iter().filter_map(|event| event["delta"]["text"].as_str()).collect::<String>()
    };
    assert_eq!(
        text(payloads("converse-stream", converse("題")).await.collect()),
        whole["content"][1]["text"]
    );

    let chunks = payloads("invoke-with-response-stream", summary("題")).await;
    let decode = |chunk: Value| {
        serde_json::from_slice(&BASE64_STANDARD.decode(chunk["bytes"].as_str().unwrap()).unwrap())
    };
    assert_eq!(
        text(chunks.map(|chunk| decode(chunk).unwrap()).collect()),
        whole["content"][1]["text"]
    );
    assert_eq!(client.sandbox.ledger().totals.clean, 3);
}
