//! `task.toml`, held against what the model accepts.

use katachi_api::{
    Dialect, Effort, Model, ModelRef, OutputMode, TaskSettings, Thinking, system_profile,
};
use katachi_schema::Message;

use crate::problem::{Problems, listed};

const DEFAULT_MAX_TOKENS: u32 = 4096;
const LEAST_THINKING_BUDGET: u32 = 1024;

/// A task's settings with every default filled in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub dialect: Dialect,
    pub output_mode: OutputMode,
    pub max_tokens: u32,
    /// The most that a retry may raise `max_tokens` to.
    pub max_output_tokens: u32,
    pub temperature: Option<f64>,
    pub effort: Option<Effort>,
    pub thinking: ThinkingSwitch,
    pub strict_tool: bool,
    pub forced_tool: bool,
}

/// What a request says about thinking.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ThinkingSwitch {
    LeftOff,
    LeftOn,
    Disabled,
    BetweenTools,
    Adaptive,
    Budget(u32),
}

impl ThinkingSwitch {
    fn choose(model: &Model, asked: &TaskSettings, max_tokens: u32) -> Self {
        let wanted = asked.thinking == Some(true);
        // A model that thinks by default cannot be stopped above high effort.
        let unstoppable = asked.effort > Some(Effort::High);
        match model.thinking {
            Thinking::Always => Self::LeftOn,
            Thinking::Budget if wanted => Self::Budget(max_tokens / 2),
            Thinking::Adaptive if wanted => Self::Adaptive,
            Thinking::None | Thinking::Budget | Thinking::Adaptive => Self::LeftOff,
            _ if wanted || unstoppable => Self::Adaptive,
            Thinking::OnByDefault => Self::Disabled,
            Thinking::BetweenTools => Self::BetweenTools,
        }
    }

    pub fn is_on(self) -> bool {
        matches!(self, Self::LeftOn | Self::Adaptive | Self::Budget(_))
    }
}

impl Settings {
    pub fn resolve(asked: &TaskSettings, model: &Model, problems: &mut Problems) -> Self {
        let max_tokens =
            asked.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS.min(model.max_output_tokens));
        let thinking = ThinkingSwitch::choose(model, asked, max_tokens);
        // Low effort is the only way to hold back a model that always thinks.
        let held_back = model.thinking == Thinking::Always && asked.thinking.is_none();
        let least_effort = model.efforts.iter().min().copied().filter(|_| held_back);
        let settings = Self {
            dialect: model.dialect,
            output_mode: asked.output_mode.unwrap_or(model.default_mode()),
            max_tokens,
            max_output_tokens: model.max_output_tokens,
            temperature: asked.temperature,
            effort: asked.effort.or(least_effort),
            thinking,
            strict_tool: model.native_output,
            forced_tool: model.forced_tools && !claude_thinks(model, thinking),
        };
        let refusals = [
            refuse_id(&asked.model, model),
            settings.refuse_output_mode(model),
            settings.refuse_max_tokens(model),
            settings.refuse_temperature(model),
            settings.refuse_effort(model),
            settings.refuse_thinking(asked.thinking, model),
        ];
        for message in refusals.into_iter().flatten() {
            problems.add("task.toml", None, message);
        }
        settings
    }

    /// A first guess at the tokens that one reply spends on thinking.
    pub fn expected_thinking_tokens(&self) -> u64 {
        match (self.thinking, self.effort) {
            (switch, _) if !switch.is_on() => 0,
            (ThinkingSwitch::Budget(budget), _) => (budget / 2).into(),
            (_, Some(Effort::Low)) => 200,
            (_, Some(Effort::Medium)) => 600,
            (_, Some(Effort::High) | None) => 1_200,
            (_, Some(Effort::Xhigh | Effort::Max)) => 3_000,
        }
    }

    fn refuse_output_mode(&self, Model { name, native_output, .. }: &Model) -> Option<Message> {
        (self.output_mode == OutputMode::Native && !native_output).then(|| message!(
            "{name} has no structured outputs; set `output_mode` to `prompt` or `tool`",
            "{name} は構造化出力に対応していません。`output_mode` を `prompt` か `tool` にしてください",
        ))
    }

    fn refuse_max_tokens(&self, model: &Model) -> Option<Message> {
        let (name, most) = (&model.name, model.max_output_tokens);
        let least = 2 * LEAST_THINKING_BUDGET;
        if !(1..=most).contains(&self.max_tokens) {
            return Some(message!(
                "`max_tokens` must be from 1 to {most} for {name}",
                "{name} の `max_tokens` は 1 以上 {most} 以下にしてください",
            ));
        }
        (matches!(self.thinking, ThinkingSwitch::Budget(_)) && self.max_tokens < least).then(|| message!(
            "`max_tokens` must be at least {least} when {name} thinks, since half of it goes to thinking",
            "{name} で思考を有効にすると半分を思考に充てるため、`max_tokens` は {least} 以上にしてください",
        ))
    }

    fn refuse_temperature(&self, model: &Model) -> Option<Message> {
        let (name, temperature) = (&model.name, self.temperature?);
        if !model.temperature {
            Some(message!(
                "{name} does not accept a `temperature`; remove it",
                "{name} には `temperature` を指定できません。削除してください",
            ))
        } else if !(0.0..=1.0).contains(&temperature) {
            Some(message!(
                "`temperature` must be from 0 to 1",
                "`temperature` は 0 以上 1 以下にしてください",
            ))
        } else {
            claude_thinks(model, self.thinking).then(|| message!(
                "{name} does not accept a `temperature` while it thinks; remove one or the other",
                "{name} では思考と `temperature` を併用できません。どちらかを削除してください",
            ))
        }
    }

    fn refuse_effort(&self, Model { name, efforts, .. }: &Model) -> Option<Message> {
        self.effort.filter(|effort| !efforts.contains(effort))?;
        let accepted = listed(efforts);
        Some(match efforts[..] {
            [] => message!(
                "{name} does not accept an `effort`; remove it",
                "{name} には `effort` を指定できません。削除してください",
            ),
            _ => message!(
                "`effort` must be one of {accepted} for {name}",
                "{name} の `effort` は {accepted} のいずれかにしてください",
            ),
        })
    }

    fn refuse_thinking(&self, wanted: Option<bool>, model: &Model) -> Option<Message> {
        let name = &model.name;
        wanted.filter(|&wanted| wanted != self.thinking.is_on())?;
        Some(match model.thinking {
            Thinking::None => message!(
                "thinking cannot be switched on for {name}; remove `thinking`",
                "{name} では思考を有効にできません。`thinking` を削除してください",
            ),
            Thinking::Always => message!(
                "{name} always thinks; remove `thinking`, and it thinks as little as it can",
                "{name} の思考は無効にできません。`thinking` を削除すると思考は最小限になります",
            ),
            _ => message!(
                "{name} cannot stop thinking at an `effort` above `high`",
                "{name} では、`effort` が `high` より高いと思考を無効にできません",
            ),
        })
    }
}

/// While Claude thinks, it refuses a temperature and a forced tool.
fn claude_thinks(model: &Model, thinking: ThinkingSwitch) -> bool {
    model.dialect != Dialect::Openai && thinking.is_on()
}

fn refuse_id(id: &str, Model { name, needs_profile, .. }: &Model) -> Option<Message> {
    match ModelRef::parse(id) {
        ModelRef::Local("") => Some(message!(
            "`model` needs a name after `local/`",
            "`model` の `local/` の後にモデル名を書いてください",
        )),
        ModelRef::Foundation { base, .. } if *needs_profile && system_profile(id).is_none() => {
            Some(message!(
                "{name} is invoked through an inference profile; set `model` to one, such as `global.{base}`",
                "{name} は推論プロファイル経由で呼び出します。`model` には `global.{base}` などを指定してください",
            ))
        }
        _ => None,
    }
}
