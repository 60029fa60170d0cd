//! `bank`: appends admitted lines durably, then publishes them.

use std::time::Duration;

use anyhow::{Context, Result};
use gamma_bank::Bank;
use gamma_harness::verdict::Verdicts;
use gamma_storage::{bank_store::BankStore, files, topics};

use crate::{
    board::{Board, Mail, Posted},
    ros::{Delivery, Parameter, Start, Stopwatch},
};

const BANK_FILE: Parameter = Parameter::text(
    "bank_file",
    "",
    "The SQLite file that every episode is appended to. Empty means `~/.ros/gamma/bank.sqlite`.",
);

pub const PARAMETERS: &[&Parameter] = &[&BANK_FILE];

const RETRY: Duration = Duration::from_millis(500);

pub async fn run(start: Start) -> Result<()> {
    let mut store = BankStore::open(&gamma_catalog::data_path(start.parameters.text(&BANK_FILE), "bank.sqlite")?)?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear_last_tick()?.hear::<Verdicts>()?;
    wiring.every(RETRY, || Some(Mail::Timer));
    let (banks, stopwatch) = (wiring.advertise(&topics::BANK, Delivery::Ticks)?, Stopwatch::new(&mut wiring)?);

    // What a full disk has refused waits here, even past its episode's end.
    let (mut node, mut board, mut unwritten) = (wiring.start()?, Board::default(), None);
    while board.wait(&mut node).await? {
        while let Some((instruction, bank)) = unwritten.take().or_else(|| next_bank(&mut board)) {
            let stored = stopwatch.time("bank", bank.tick(), || store.append(&instruction, &bank));
            let stored = stored.context("cannot write the bank");
            let lack_of_room = stored.as_ref().err().filter(|error| files::is_disk_full(error));
            node.await_room(lack_of_room)?;
            if lack_of_room.is_some() {
                unwritten = Some((instruction, bank));
                break;
            }
            if board.survive(&node, stored)?.is_some() {
                node.publish(&banks, &bank).await?;
                bank.new_lines().iter().for_each(|line| log::info!("{}  {}", line.index, line.entry.text));
                board.post(bank.into_mail());
            }
        }
    }
    Ok(())
}

/// With its episode's instruction.
fn next_bank(board: &mut Board) -> Option<(String, Bank)> {
    let verdicts = board.get::<Verdicts>()?;
    let mut bank = board.previous_bank()?.clone();
    bank.append(&verdicts.tick, &verdicts.admitted);
    board.advance();
    Some((board.episode.as_asked().into(), bank))
}
