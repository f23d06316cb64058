//! The OpenAPI document as a page to read. It is rendered once and has no script.

use leptos::prelude::*;
use serde_json::Value;

pub(super) fn page(document: &Value) -> String {
    let headings = || items(&document["tags"]).map(|tag| text(&tag["name"]));
    let contents = headings().chain(["Schemas".into()]).map(|heading| link("", &heading));
    let sections = headings().map(|heading| section(document, heading));
    let schemas = entries(&document["components"]["schemas"]).map(|(name, schema)| {
        view! {
            <article id=format!("schema-{name}")>
                <h3>{name.clone()}</h3>
                <p>{prose(&schema["description"])}</p>
                {shape(schema)}
            </article>
        }
    });
    let page = view! {
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"Katachi API"</title>
                <link rel="stylesheet" href="/api/docs.css" />
            </head>
            <body>
                <nav>
                    <a href="/"><strong>"形 Katachi"</strong></a>
                    {contents.collect_view()}
                    <a href="/api/openapi.json">"openapi.json"</a>
                </nav>
                <main>
                    <h1>"REST API"</h1>
                    <p>{prose(&document["info"]["description"])}</p>
                    {sections.collect_view()}
                    <h2 id="Schemas">"Schemas"</h2>
                    {schemas.collect_view()}
                </main>
            </body>
        </html>
    };
    format!("<!DOCTYPE html>{}", page.to_html())
}

fn section(document: &Value, heading: String) -> AnyView {
    let operations: Vec<_> = entries(&document["paths"])
        .flat_map(|(path, methods)| {
            entries(methods).map(move |(method, about)| (path, method, about))
        })
        .filter(|(.., about)| about["tags"][0] == heading)
        .map(|(path, method, about)| operation(method, path, about))
        .collect();
    let id = heading.clone();
    view! { <h2 id=id>{heading}</h2> {operations} }.into_any()
}

fn operation(method: &str, path: &str, about: &Value) -> AnyView {
    let parameters = items(&about["parameters"]).map(|parameter| {
        let name = format!("{} ({})", text(&parameter["name"]), text(&parameter["in"]));
        row(name, parameter["required"] == true, &parameter["schema"], &parameter["description"])
    });
    let body = entries(&about["requestBody"]["content"]).map(|(kind, content)| {
        row(
            format!("body ({kind})"),
            true,
            &content["schema"],
            &about["requestBody"]["description"],
        )
    });
    let replies = entries(&about["responses"]).flat_map(|(status, reply)| {
        entries(&reply["content"]).map(move |(kind, content)| {
            row(format!("→ {status} ({kind})"), false, &content["schema"], &reply["description"])
        })
    });
    view! {
        <details>
            <summary>
                <b class=method.to_owned()>{method.to_uppercase()}</b>
                <code>{path.to_owned()}</code>
                <span>{prose(&about["summary"])}</span>
            </summary>
            <p>{prose(&about["description"])}</p>
            <table>{parameters.chain(body).chain(replies).collect_view()}</table>
        </details>
    }
    .into_any()
}

fn shape(schema: &Value) -> AnyView {
    if let Some(name) = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next()) {
        return link("schema-", name);
    }
    let joined = |key: &str, joint: &'static str, show: fn(&Value) -> AnyView| {
        let parts = items(&schema[key]).enumerate();
        parts.map(|(n, part)| ((n > 0).then_some(joint), show(part))).collect_view().into_any()
    };
    let has = |key| schema.get(key).is_some();
    if has("oneOf") {
        joined("oneOf", " or ", shape)
    } else if has("allOf") {
        joined("allOf", " and ", shape)
    } else if has("enum") {
        joined("enum", " | ", |word| view! { <code>{text(word)}</code> }.into_any())
    } else if has("properties") {
        let fields = entries(&schema["properties"]).map(|(name, field)| {
            let required = items(&schema["required"]).any(|required| required == name);
            row(name.clone(), required, field, &field["description"])
        });
        view! { <table>{fields.collect_view()}</table> }.into_any()
    } else if has("items") {
        ("list of ", shape(&schema["items"])).into_any()
    } else if schema["type"].is_array() {
        joined("type", " or ", |kind| text(kind).into_any())
    } else {
        schema["type"].as_str().unwrap_or("any").to_owned().into_any()
    }
}

fn row(name: String, required: bool, schema: &Value, description: &Value) -> AnyView {
    view! {
        <tr>
            <th>{name} {required.then_some(view! { <abbr title="required">"*"</abbr> })}</th>
            <td>{shape(schema)}</td>
            <td>{prose(description)}</td>
        </tr>
    }
    .into_any()
}

fn link(prefix: &str, name: &str) -> AnyView {
    view! { <a href=format!("#{prefix}{name}")>{name.to_owned()}</a> }.into_any()
}

/// A doc comment, in which backticks mark code.
fn prose(value: &Value) -> Vec<AnyView> {
    let text = text(value);
    let pieces = text.split('`').map(str::to_owned).enumerate();
    pieces
        .map(|(n, piece)| match n % 2 {
            0 => piece.into_any(),
            _ => view! { <code>{piece}</code> }.into_any(),
        })
        .collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
