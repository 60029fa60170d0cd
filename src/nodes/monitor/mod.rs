//! `monitor`: republishes the episode for rqt, whole and every second, so that a tool that is opened late sees it all.

mod diagnostics;
mod plan;
mod rulings;
mod view;

use std::time::Duration;

use anyhow::Result;
use diagnostics::Diagnostics;
use gamma_episode::{Directive, Health};
use gamma_harness::tick::TickRecord;
use gamma_storage::{messages::Text, topics};
use gamma_world::window::Window;
use view::View;

use crate::{
    board::{Board, Mail},
    ros::{Delivery, Start},
};

const REPUBLISH: Duration = Duration::from_secs(1);

enum Event {
    Mail(Mail),
    Health(Health),
}

impl From<Mail> for Event {
    fn from(mail: Mail) -> Self {
        Self::Mail(mail)
    }
}

pub async fn run(start: Start) -> Result<()> {
    let mut wiring = start.wire::<Event>()?;
    wiring.hear_episodes()?.hear::<Window>()?.hear_frames()?.hear::<TickRecord>()?.hear::<Directive>()?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
    wiring.every(REPUBLISH, || Some(Mail::Timer.into()));
    let mut text =
        |topic, render: fn(&View) -> String| anyhow::Ok((wiring.advertise(topic, Delivery::Latched)?, render));
    let texts = [
        text(&topics::VIEW_BANK, View::bank)?,
        text(&topics::VIEW_VERDICTS, View::verdicts)?,
        text(&topics::VIEW_SUBGOAL, View::subgoal)?,
    ];
    let summaries = wiring.advertise(&topics::VIEW_SUMMARY, Delivery::Latched)?;
    let overviews = wiring.advertise(&topics::VIEW_OVERVIEW, Delivery::Newest)?;
    let overlays = wiring.advertise(&topics::VIEW_OVERLAY, Delivery::Latched)?;
    let mut diagnostics = Diagnostics::new(&mut wiring.node)?;

    let (mut node, mut board, mut view) = (wiring.start()?, Board::default(), View::default());
    while let Some(event) = node.next().await {
        let mail = match event {
            Event::Mail(mail) => mail,
            Event::Health(health) => {
                diagnostics.hear(health, node.now());
                continue;
            }
        };
        let (is_timer, is_directive) = (matches!(mail, Mail::Timer), matches!(mail, Mail::Directive(_)));
        board.post(mail);
        view.update(&mut board);
        node.acknowledge(&board.episode)?;
        if is_timer {
            diagnostics.publish(&view, node.now())?;
        }
        if !is_timer && !is_directive {
            continue;
        }
        for (publisher, render) in &texts {
            node.publish(publisher, &Text { data: render(&view) }).await?;
        }
        node.publish(&summaries, &view.summary()).await?;
        if overviews.has_subscribers() {
            node.publish(&overviews, &view.overview()).await?;
        }
        match overlays.has_subscribers().then(|| view.overlay()).flatten() {
            Some(Ok(overlay)) => node.publish(&overlays, &overlay).await?,
            Some(Err(error)) => log::warn!("the overlay could not be drawn: {error:#}"),
            None => {}
        }
    }
    Ok(())
}
