use serde_json::{Map, Value, json};

use crate::client::*;

#[tokio::test]
async fn labelled_schemas_get_their_verdicts_and_valid_replies() {
    let client = Client::start().await;
    for case in shared_lines("schemas/cases.jsonl") {
        let (status, reply) = client.call(HAIKU, "invoke", &native("題", &case["schema"])).await;
        assert_eq!(
            status,
            if case["bedrock"] == "accepts" { 200 } else { 400 },
            "{}: {reply}",
            case["name"]
        );
        if status == 200 {
            let validator =
                jsonschema::options().should_validate_formats(true).build(&case["schema"]).unwrap();
            assert!(
                validator.is_valid(&parse(&reply["content"][0]["text"])),
                "{}: {reply}",
                case["name"]
            );
        }
    }
}

#[tokio::test]
async fn schemas_outside_the_subset_get_the_wire_texts() {
    let client = Client::start().await;
    let many = |count, field: Value| {
        Value::from((0..count).map(|n| (format!("f{n}"), field.clone())).collect::<Map<_, _>>())
    };
    let nullable = |count| object(many(count, json!({ "type": ["string", "null"] })));
    let optional =
        |count| with(object(many(count, json!({ "type": "string" }))), json!({ "required": [] }));
    let field = |schema| object(json!({ "a": schema }));
    let reference = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });
    let mut doubling: Map<_, _> = (0..40)
        .map(|n| (format!("d{n}"), object(many(2, reference(&format!("d{}", n + 1))))))
        .collect();
    doubling.insert("d40".to_owned(), json!({ "type": "string" }));

    for (schema, text) in [
        (
            json!({ "type": "object" }),
            "output_config.format.schema: For 'object' type, 'additionalProperties' must",
        ),
        (
            field(json!({ "type": "integer", "minimum": 1, "maximum": 5 })),
            "properties maximum, minimum are not",
        ),
        (field(json!({ "type": "array", "minItems": 2 })), "'minItems' values other than 0 or 1"),
        (
            field(json!({ "type": ["string", "null"], "enum": ["low"] })),
            "declared type '['string', 'null']'",
        ),
        (field(json!({ "type": "string", "pattern": r"\bword" })), "Unsupported regex feature"),
        (
            with(field(reference("A")), json!({ "$defs": { "A": field(reference("A")) } })),
            "A -> A.",
        ),
        (
            with(field(reference("d0")), json!({ "$defs": doubling })),
            "The compiled grammar is too large",
        ),
        (nullable(17), "(17 parameters with type arrays or anyOf)"),
        (optional(13), "Schema is too complex."),
    ] {
        assert_error(client.call(HAIKU, "invoke", &native("題", &schema)).await, 400, text);
    }
    for schema in [nullable(16), optional(12)] {
        client.reply(HAIKU, "invoke", &native("題", &schema)).await;
    }
}

#[tokio::test]
async fn each_model_refuses_its_own_settings() {
    let client = Client::start().await;
    let claude = |name| format!("global.anthropic.claude-{name}");
    let forced = json!({ "tools": [{ "name": "t", "input_schema": summary_schema() }], "tool_choice": { "type": "any" } });
    let budget = json!({ "thinking": { "type": "enabled", "budget_tokens": 2_000 } });
    let disabled = json!({ "thinking": { "type": "disabled" } });
    let effort = |level| json!({ "output_config": { "effort": level } });
    for (model, members, refusal) in [
        (claude("opus-4-7"), json!({ "temperature": 0.2 }), Some("`temperature` is deprecated")),
        (claude("opus-4-7"), json!({ "temperature": 1.0 }), None),
        (
            HAIKU.into(),
            json!({ "temperature": 0.2, "top_p": 0.9 }),
            Some("cannot both be specified"),
        ),
        (HAIKU.into(), budget.clone(), None),
        (
            HAIKU.into(),
            with(budget.clone(), json!({ "max_tokens": 2_000 })),
            Some("must be greater than"),
        ),
        (
            HAIKU.into(),
            json!({ "thinking": { "type": "adaptive" } }),
            Some("not supported for this model"),
        ),
        (HAIKU.into(), effort("low"), Some("effort")),
        (claude("sonnet-4-6"), effort("xhigh"), Some("effort level 'xhigh'")),
        (OPUS_5.into(), budget, Some("thinking.type.enabled")),
        (OPUS_5.into(), disabled.clone(), None),
        (OPUS_5.into(), with(disabled.clone(), effort("max")), Some("high or lower")),
        (
            OPUS_5.into(),
            json!({ "thinking": { "type": "adaptive", "effort": "low" } }),
            Some("thinking.effort: Extra"),
        ),
        (claude("sonnet-5-5"), disabled.clone(), Some("thinking.type.disabled")),
        (claude("sonnet-5-5"), json!({ "thinking": { "type": "between_tools" } }), None),
        (claude("opus-5-5"), disabled, Some("thinking.type.disabled")),
        (claude("opus-5-5"), forced.clone(), Some("tool_choice")),
        (OPUS_5.into(), forced, None),
        (HAIKU.into(), json!({ "max_tokens": 64_001 }), Some("exceeds the model limit of 64000")),
        (
            HAIKU.into(),
            json!({ "modelId": HAIKU }),
            Some("modelId: Extra inputs are not permitted"),
        ),
        (HAIKU.into(), json!({ "messages": [] }), Some("must start with a user message")),
        (
            HAIKU.into(),
            plain(&"あ".repeat(200_001)),
            Some("Input is too long for requested model."),
        ),
        (HAIKU.replace("global.", ""), json!({}), Some("on-demand throughput isn't supported")),
        (claude("unheard-of"), json!({}), Some("The provided model identifier is invalid")),
        (GPT_OSS.into(), json!({}), Some("anthropic_version: Extra inputs")),
    ] {
        let answer = client.call(&model, "invoke", &with(plain("題"), members)).await;
        match refusal {
            Some(text) => assert_error(answer, 400, text),
            None => assert_eq!(answer.0, 200, "{model}: {}", answer.1),
        }
    }
}

#[tokio::test]
async fn bodies_must_suit_the_operation_and_the_model() {
    let client = Client::start().await;
    assert_error(
        client.call(HAIKU, "invoke", &converse("題")).await,
        400,
        "anthropic_version: Field required",
    );
    assert_error(
        client.call(NOVA, "converse", &converse("題")).await,
        400,
        "doesn't support the outputConfig field",
    );

    let mut schema_as_object = converse("題");
    schema_as_object["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"] =
        summary_schema();
    assert_error(
        client.call(HAIKU, "converse", &schema_as_object).await,
        400,
        "should be a valid string",
    );
    let schema_as_string = native("題", &summary_schema().to_string().into());
    assert_error(
        client.call(HAIKU, "invoke", &schema_as_string).await,
        400,
        "should be a valid dictionary",
    );

    let cached = with(
        converse("題"),
        json!({ "system": [{ "text": "rules" }, { "cachePoint": { "type": "default" } }] }),
    );
    assert_error(
        client.call(GPT_OSS, "converse", &cached).await,
        403,
        "did not allow prompt caching",
    );
    assert_error(
        client.call(HAIKU, "count-tokens", &json!({})).await,
        400,
        "doesn't support counting tokens",
    );
    assert_eq!(client.sandbox.ledger().totals.billed, 0);
}

#[tokio::test]
async fn unsigned_requests_are_refused() {
    let client = Client::start().await;
    let call = client
        .http
        .post(client.url(&format!("/model/{HAIKU}/invoke")))
        .json(&summary("題"))
        .send()
        .await
        .unwrap();
    assert_eq!(call.status(), 403);
    assert_eq!(call.headers()["x-amzn-errortype"], "MissingAuthenticationTokenException");
    assert_eq!(client.http.get(client.url("/bucket/key")).send().await.unwrap().status(), 403);
}

#[tokio::test]
async fn opus_4_5_takes_an_effort_only_with_its_beta_flag() {
    let (client, opus) = (Client::start().await, "us.anthropic.claude-opus-4-5-20251101-v1:0");
    let body = with(plain("題"), json!({ "output_config": { "effort": "low" } }));
    assert_error(client.call(opus, "invoke", &body).await, 400, "effort");
    client
        .reply(opus, "invoke", &with(body, json!({ "anthropic_beta": ["effort-2025-11-24"] })))
        .await;
}

#[tokio::test]
async fn converse_holds_every_model_to_a_temperature_of_one() {
    let client = Client::start().await;
    let at = |temperature| {
        with(converse("題"), json!({ "inferenceConfig": { "temperature": temperature } }))
    };
    client.reply(GPT_OSS, "converse", &at(1.0)).await;
    assert_error(client.call(GPT_OSS, "converse", &at(1.5)).await, 400, "less than or equal to 1");
}
