//! The defect rate that a task's samples are sized to rule out.

use katachi_api::{Permission, SampleTarget};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::wording;
use crate::CallError;
use crate::query::Query;
use crate::ui::{Button, Command, Field, Form, Section, count};
use crate::visit::may;

#[server(endpoint = "console/set-sample-target", input = Json)]
async fn set_sample_target(task: String, target: f64) -> Result<SampleTarget, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.set_sample_target(&actor, &task, target).await?)
}

pub fn form(task: String, sample: &SampleTarget, command: Command) -> AnyView {
    let size = RwSignal::new(sample.size);
    let submit = Callback::new(move |fields: Query| {
        let (task, percent) = (task.clone(), fields.require::<f64>("target", t!(review.target)));
        command.run(async move {
            let sample = set_sample_target(task, percent? / 100.0).await?;
            // Not a refetch, which would draw the checks again and lose what was typed there.
            size.try_set(sample.size);
            Ok(())
        });
    });
    let value = wording::percent(sample.target).replace('%', "");
    let may_save = may(Permission::Publish);
    view! {
        <Section title=t!(review.lanes.sample) note=t!(review.sample_note)>
            <Form on_submit=submit class="filters even">
                <Field label=t!(review.target) name="target" inputmode="decimal" value readonly=!may_save />
                {may_save.then(|| view! { <Button label=t!(review.set_target) disabled=command.busy /> })}
            </Form>
            <p role="status">{move || t!(review.sample_size, n = count(size.get()))}</p>
            {command.refusal()}
        </Section>
    }
    .into_any()
}
