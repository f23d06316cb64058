use katachi_api::{JobEvent, JobStage, JobView};
use leptos::prelude::*;

use super::wording;
use crate::ui::{self, Section, count};

pub fn view(jobs: Vec<JobView>) -> AnyView {
    let jobs = ui::group("jobs", jobs.into_iter().map(job).collect());
    view! { <Section title=t!(runs.jobs)>{jobs}</Section> }.into_any()
}

fn job(job: JobView) -> AnyView {
    let records = t!(runs.records, processed = count(job.processed), n = count(job.records));
    let name = view! { <span class="mono" title=job.arn>{job.name}</span> };
    let heading = ui::group("meta", parts![name, ui::span("", records)]);
    let events: Vec<_> = job.timeline.into_iter().map(event).collect();
    view! {
        <div class="job">
            {heading}
            <ol class="timeline" class:unfinished=job.stage != JobStage::Done>{events}</ol>
            {job.message.map(ui::on_record)}
        </div>
    }
    .into_any()
}

fn event(JobEvent { status, at }: JobEvent) -> AnyView {
    let (tone, name) = wording::job_status(&status);
    view! { <li data-tone=tone.name()>{ui::span("", name)} {ui::clock(at)}</li> }.into_any()
}
