//! Leads a new installation to its first published output, and then goes.

use katachi_api::{FirstSteps, Overview, Permission};
use leptos::prelude::*;

use crate::ui::{self, Look, Section, Tone};
use crate::visit::may;
use crate::{launch, runs, studio};

struct Step {
    /// Its title, what it is for, and the label of its link.
    words: [&'static str; 3],
    href: String,
    needs: Permission,
    done: bool,
}

pub fn view(progress: FirstSteps, overview: &Overview) -> AnyView {
    let steps = steps(progress, overview);
    let current = steps.iter().position(|step| !step.done);
    let steps = steps.into_iter().enumerate().map(|(at, it)| step(it, Some(at) == current));
    let steps: Vec<_> = steps.collect();
    view! {
        <Section title=t!(overview.first_steps) note=t!(overview.first_steps_note)>
            <ol class="first-steps">{steps}</ol>
        </Section>
    }
    .into_any()
}

fn steps(FirstSteps { connected, tried, ran }: FirstSteps, overview: &Overview) -> [Step; 5] {
    let task = overview.tasks.first().map_or("", |first| &first.version.task);
    // A second pilot would be paid for too, so the link is to the one under way.
    let (pilot, pilot_label, pilot_needs) =
        match overview.runs.iter().find(|run| !run.state.has_ended()) {
            Some(run) => (runs::href(run.run), t!(overview.pilot.follow), Permission::Read),
            None => (launch::pilot_href(task), t!(overview.pilot.go), Permission::Launch),
        };
    [
        Step {
            words: [t!(overview.connect.title), t!(overview.connect.text), t!(overview.connect.go)],
            href: "/settings".into(),
            needs: Permission::Administer,
            done: connected,
        },
        Step {
            words: [t!(overview.import.title), t!(overview.import.text), t!(articles.import)],
            href: "/import".into(),
            needs: Permission::Import,
            done: overview.articles > 0,
        },
        Step {
            words: [t!(overview.try_out.title), t!(overview.try_out.text), t!(overview.try_out.go)],
            href: studio::href(task) + "?edit=system&see=try",
            needs: Permission::Draft,
            done: tried,
        },
        Step {
            words: [t!(overview.pilot.title), t!(overview.pilot.text), pilot_label],
            href: pilot,
            needs: pilot_needs,
            done: ran,
        },
        Step {
            words: [t!(overview.publish.title), t!(overview.publish.text), t!(overview.publish.go)],
            href: "/review".into(),
            needs: Permission::Review,
            done: false,
        },
    ]
}

fn step(Step { words: [title, text, label], href, needs, done }: Step, current: bool) -> AnyView {
    let action = match (may(needs), current) {
        (true, true) => Some(ui::link_button(href, label, Look::Primary)),
        (true, false) => Some(ui::link(href, label)),
        (false, _) => (!done).then(|| ui::span("muted", t!(overview.for_an_admin))),
    };
    let done = done.then(|| ui::badge(Tone::Good, t!(overview.done)));
    view! {
        <li aria-current=current.then_some("step")>
            <header>{done}</header>
            <h3>{title}</h3>
            {ui::hint(text)}
            <footer>{action}</footer>
        </li>
    }
    .into_any()
}
