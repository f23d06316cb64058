//! What each model refuses in a request that is otherwise well formed.

use crate::dialect::Dialect;
use crate::error::ApiError;
use crate::models::{Model, Sampling, Thinking};
use crate::prompt::{Prompt, Role, ToolChoice, Ttl};
use crate::subset;

const MAX_MARKERS: usize = 4;
const MAX_STRICT_TOOLS: usize = 20;
const MIN_THINKING_BUDGET: u64 = 1_024;

/// A request that the model will answer.
#[derive(Clone, Copy)]
pub struct Accepted {
    pub input_tokens: u64,
    pub max_tokens: u64,
    pub thinks: bool,
}

pub fn check(model: &Model, prompt: &Prompt) -> Result<Accepted, ApiError> {
    let max_tokens = prompt.max_tokens.unwrap_or(model.max_output);
    if max_tokens == 0 {
        return Err(ApiError::from_model("max_tokens: Input should be greater than or equal to 1"));
    }
    if max_tokens > model.max_output {
        return Err(ApiError::validation(format!(
            "The maximum tokens you requested exceeds the model limit of {0}. \
             Try again with a maximum tokens value that is lower than {0}.",
            model.max_output
        )));
    }
    messages(model, prompt)?;
    sampling(model, prompt)?;
    effort(model, prompt)?;
    let thinks = thinking(model, prompt, max_tokens).map_err(ApiError::from_model)?;
    tools(model, prompt).map_err(ApiError::from_model)?;
    schemas(model, prompt)?;
    markers(model, prompt)?;
    let input_tokens = prompt.input_tokens();
    if input_tokens > model.context {
        return Err(ApiError::validation("Input is too long for requested model."));
    }
    Ok(Accepted { input_tokens, max_tokens, thinks })
}

fn messages(model: &Model, prompt: &Prompt) -> Result<(), ApiError> {
    let mut roles = prompt.texts().map(|(role, _)| role).filter(|role| *role != Role::System);
    if roles.next() != Some(Role::User) {
        return Err(ApiError::validation("A conversation must start with a user message."));
    }
    if roles.next_back() == Some(Role::Assistant) && (!model.prefill || prompt.format.is_some()) {
        return Err(ApiError::from_model(
            "This model does not support assistant message prefill. The conversation must end with a user message.",
        ));
    }
    Ok(())
}

fn sampling(model: &Model, prompt: &Prompt) -> Result<(), ApiError> {
    let highest = if model.dialect == Dialect::OpenAi { 2.0 } else { 1.0 };
    for (name, value, highest) in
        [("temperature", prompt.temperature, highest), ("top_p", prompt.top_p, 1.0)]
    {
        let Some(value) = value else { continue };
        if !(0.0..=highest).contains(&value) {
            return Err(ApiError::from_model(format!("{name}: range: 0..{highest}")));
        }
        match model.sampling {
            Sampling::Unsupported => return Err(unsupported_field(name)),
            Sampling::Deprecated if value != 1.0 => {
                return Err(ApiError::from_model(format!(
                    "`{name}` is deprecated for this model."
                )));
            }
            _ => {}
        }
    }
    if model.sampling == Sampling::TemperatureOrTopP
        && prompt.temperature.is_some()
        && prompt.top_p.is_some()
    {
        return Err(ApiError::from_model(
            "`temperature` and `top_p` cannot both be specified for this model. Please use only one.",
        ));
    }
    if prompt.has_stop_sequences && model.id.starts_with("openai.gpt-oss") {
        return Err(unsupported_field("stopSequences"));
    }
    Ok(())
}

fn effort(model: &Model, prompt: &Prompt) -> Result<(), ApiError> {
    let lacks_beta = model.effort_beta.is_some_and(|beta| !prompt.betas.contains(&beta));
    match prompt.effort {
        Some(_) if lacks_beta || (model.efforts.is_empty() && model.dialect == Dialect::Claude) => {
            Err(ApiError::from_model("This model does not support the effort parameter."))
        }
        Some(effort) if !model.efforts.is_empty() && !model.efforts.contains(&effort) => {
            Err(ApiError::from_model(format!(
                "This model does not support effort level '{effort}'. Supported: {}.",
                model.efforts.join(", ")
            )))
        }
        _ => Ok(()),
    }
}

/// Whether the model will think.
fn thinking(model: &Model, prompt: &Prompt, max_tokens: u64) -> Result<bool, String> {
    use Thinking::*;
    let Some(request) = prompt.thinking else {
        return Ok(matches!(model.thinking, Unless(_) | UnlessUpToHigh(_) | Always));
    };
    match (model.thinking, request.kind) {
        (Budget | BudgetOrAdaptive, "enabled") => match request.budget {
            None => Err("thinking.enabled.budget_tokens: Field required".to_owned()),
            Some(..MIN_THINKING_BUDGET) => Err(format!(
                "thinking.enabled.budget_tokens: Input should be greater than or equal to {MIN_THINKING_BUDGET}"
            )),
            Some(budget) if budget >= max_tokens => {
                Err("`max_tokens` must be greater than `thinking.budget_tokens`.".to_owned())
            }
            _ if prompt.temperature.is_some_and(|temperature| temperature != 1.0) => {
                Err("`temperature` may only be set to 1 when thinking is enabled.".to_owned())
            }
            _ if prompt.forces_tool() => {
                Err("Thinking may not be enabled when tool_choice forces tool use.".to_owned())
            }
            _ => Ok(true),
        },
        (Budget | BudgetOrAdaptive | Adaptive, "disabled") => Ok(false),
        (BudgetOrAdaptive | Adaptive | Unless(_) | UnlessUpToHigh(_) | Always, "adaptive") => {
            Ok(true)
        }
        (UnlessUpToHigh(off), kind)
            if off == kind && matches!(prompt.effort, Some("xhigh" | "max")) =>
        {
            Err(format!("\"thinking.type.{kind}\" requires an effort of high or lower."))
        }
        (Unless(off) | UnlessUpToHigh(off), kind) if off == kind => Ok(false),
        (_, kind) => Err(format!("\"thinking.type.{kind}\" is not supported for this model.")),
    }
}

fn tools(model: &Model, prompt: &Prompt) -> Result<(), String> {
    let is_name = |name: &str, punctuation: &str| {
        (1..=64).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
    };
    for (index, tool) in prompt.tools.iter().enumerate() {
        if !is_name(tool.name, "_-") {
            return Err(format!(
                "tools.{index}.custom.name: String should match pattern '^[a-zA-Z0-9_-]{{1,64}}$'"
            ));
        }
        if tool.schema["type"] != "object" {
            return Err(format!(
                "tools.{index}.custom.input_schema.type: Input should be 'object'"
            ));
        }
        let mut keys = tool.schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys());
        if model.dialect == Dialect::Claude && !keys.all(|key| is_name(key, "_.-")) {
            return Err(format!(
                "tools.{index}.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{{1,64}}$'"
            ));
        }
    }
    if prompt.forces_tool() && !model.forced_tools {
        return Err(
            "tool_choice: type \"tool\" and \"any\" are not supported for this model.".to_owned()
        );
    }
    match prompt.tool_choice {
        ToolChoice::Named(name) if prompt.chosen_tool().is_none() => {
            Err(format!("Tool '{name}' not found in provided tools."))
        }
        ToolChoice::Any if prompt.tools.is_empty() => {
            Err("tool_choice may only be specified while providing tools.".to_owned())
        }
        _ => Ok(()),
    }
}

fn schemas(model: &Model, prompt: &Prompt) -> Result<(), ApiError> {
    let strict = prompt.tools.iter().enumerate().filter(|(_, tool)| tool.strict);
    let mut schemas: Vec<_> =
        strict.map(|(index, tool)| (format!("tools.{index}.custom"), tool.schema)).collect();
    if !model.structured_outputs && prompt.format.is_some() {
        return Err(unsupported_field("outputConfig"));
    }
    if !model.structured_outputs && !schemas.is_empty() {
        return Err(unsupported_field("strict"));
    }
    if schemas.len() > MAX_STRICT_TOOLS {
        return Err(ApiError::from_model(format!(
            "Too many strict tools ({}). The maximum number of strict tools supported is {MAX_STRICT_TOOLS}.",
            schemas.len()
        )));
    }
    schemas.extend(
        prompt.format.as_deref().map(|schema| ("output_config.format.schema".to_owned(), schema)),
    );
    subset::check(&schemas).map_err(ApiError::from_model)
}

fn markers(model: &Model, prompt: &Prompt) -> Result<(), ApiError> {
    let markers: Vec<Ttl> = prompt.markers().collect();
    if !markers.is_empty() && model.cache_minimum.is_none() {
        return Err(caching_not_allowed());
    }
    if markers.len() > MAX_MARKERS {
        return Err(ApiError::from_model(format!(
            "A maximum of {MAX_MARKERS} blocks with cache_control may be provided. Found {}.",
            markers.len()
        )));
    }
    if model.dialect == Dialect::Nova && markers.contains(&Ttl::OneHour) {
        return Err(ApiError::validation(
            "Extended TTL prompt caching is not supported for this model.",
        ));
    }
    if !markers.is_sorted_by(|earlier, later| earlier >= later) {
        return Err(ApiError::from_model(
            "A ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.",
        ));
    }
    Ok(())
}

pub fn caching_not_allowed() -> ApiError {
    let message = "You invoked an unsupported model or your request did not allow prompt caching.";
    ApiError::new(403, "AccessDeniedException", message)
}

fn unsupported_field(field: &str) -> ApiError {
    ApiError::validation(format!(
        "This model doesn't support the {field} field. Remove {field} and try again."
    ))
}
