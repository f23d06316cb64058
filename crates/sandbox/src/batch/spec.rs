//! The CreateModelInvocationJob request and its constraints.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::dialect::Field;
use crate::error::ApiError;

pub static JOB_NAME: LazyLock<Shape> =
    LazyLock::new(|| Shape::new(63, r"[a-zA-Z0-9][a-zA-Z0-9+.-]*"));
static TOKEN: LazyLock<Shape> = LazyLock::new(|| Shape::new(256, "[a-zA-Z0-9](-*[a-zA-Z0-9])*"));
static ROLE_ARN: LazyLock<Shape> =
    LazyLock::new(|| Shape::new(2_048, "arn:aws(-[^:]+)?:iam::([0-9]{12})?:role/.+"));
static MODEL_ID: LazyLock<Shape> =
    LazyLock::new(|| Shape::new(2_048, r"arn:.+|[^.]+(\.[^.]+){0,2}"));
static S3_URI: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new(1_024, r"s3://[a-z0-9][-.a-z0-9]{1,61}[a-z0-9](/[-!_*'().a-zA-Z0-9]+)*/?")
});

pub struct Spec {
    pub name: String,
    pub token: Option<String>,
    pub model: String,
    /// `bucket/key` of one file, or of a folder.
    pub input: String,
    pub output: String,
    pub converse: bool,
    pub timeout_hours: i64,
    /// The members that Get and List repeat.
    pub echo: Value,
}

impl Spec {
    pub fn read(body: &Value) -> Result<Self, ApiError> {
        let member = |pointer: &str, shape: &Shape| {
            let name = pointer[1..].replace('/', ".");
            let text = body.pointer(pointer).and_then(Value::as_str);
            let text = text.ok_or_else(|| ApiError::constraint(&name, "not be null"))?;
            shape.check(&name, text).map(|()| text.to_owned())
        };
        let location =
            |pointer| member(pointer, &S3_URI).map(|uri| uri["s3://".len()..].to_owned());
        let name = member("/jobName", &JOB_NAME)?;
        member("/roleArn", &ROLE_ARN)?;
        let timeout_hours = (body.get("timeoutDurationInHours").map_or(Some(24), Value::as_i64))
            .filter(|hours| (24..=168).contains(hours))
            .ok_or_else(|| {
                ApiError::constraint("timeoutDurationInHours", "have value between 24 and 168")
            })?;
        let converse = Field::root(body)
            .optional("modelInvocationType", |kind| {
                kind.one_of(&[("InvokeModel", false), ("Converse", true)])
            })
            .map_err(ApiError::validation)?
            .unwrap_or(false);
        if body["inputDataConfig"]["s3InputDataConfig"]
            .get("s3InputFormat")
            .is_some_and(|format| format != "JSONL")
        {
            return Err(ApiError::constraint("s3InputFormat", "satisfy enum value set: [JSONL]"));
        }

        let mut echo = body.clone();
        echo["timeoutDurationInHours"] = timeout_hours.into();
        echo["modelInvocationType"] = if converse { "Converse" } else { "InvokeModel" }.into();
        if let Some(members) = echo.as_object_mut() {
            members.shift_remove("tags");
        }
        Ok(Self {
            name,
            token: body
                .get("clientRequestToken")
                .map(|_| member("/clientRequestToken", &TOKEN))
                .transpose()?,
            model: member("/modelId", &MODEL_ID)?,
            input: location("/inputDataConfig/s3InputDataConfig/s3Uri")?,
            output: location("/outputDataConfig/s3OutputDataConfig/s3Uri")?,
            converse,
            timeout_hours,
            echo,
        })
    }
}

/// The length and pattern that the API model gives a string.
pub struct Shape {
    longest: usize,
    pattern: Regex,
}

impl Shape {
    fn new(longest: usize, pattern: &str) -> Self {
        Self {
            longest,
            pattern: Regex::new(&format!("^(?:{pattern})$")).expect("the patterns above are valid"),
        }
    }

    pub fn check(&self, member: &str, text: &str) -> Result<(), ApiError> {
        if text.len() > self.longest {
            Err(ApiError::constraint(
                member,
                &format!("have length less than or equal to {}", self.longest),
            ))
        } else if !self.pattern.is_match(text) {
            Err(ApiError::constraint(
                member,
                &format!("satisfy regular expression pattern: {}", self.pattern),
            ))
        } else {
            Ok(())
        }
    }
}
