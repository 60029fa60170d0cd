//! `bank`: appends admitted lines durably, then publishes them.

use anyhow::{Context, Result};
use gamma_memory::{bank::Bank, harness::Verdicts};
use gamma_pipeline::catalog;
use gamma_storage::{bank_store::BankStore, topics};

use crate::{
    board::{Board, Mail},
    ros::{Delivery, Kind, Parameter, Start},
};

const BANK_FILE: Parameter = Parameter {
    name: "bank_file",
    kind: Kind::Text,
    default: "",
    description: "The SQLite file that every episode is appended to. Empty means `~/.ros/gamma/bank.sqlite`.",
};

pub const PARAMETERS: &[&Parameter] = &[&BANK_FILE];

pub async fn run(start: Start) -> Result<()> {
    let mut store = BankStore::open(&catalog::data_path(start.parameters.text(&BANK_FILE), "bank.sqlite")?)?;
    let mut wiring = start.wire::<Mail>()?;
    wiring.hear_episodes()?.hear::<Verdicts>()?;
    let banks = wiring.advertise(&topics::BANK, Delivery::Ticks)?;

    let (mut node, mut board, mut bank) = (wiring.start()?, Board::default(), Bank::default());
    while board.wait(&mut node).await? {
        while let Some(verdicts) = board.get::<Verdicts>() {
            if verdicts.tick.seq == 0 {
                bank = Bank::default();
            }
            bank.append(verdicts);
            let stored = store.append(&board.episode.instruction, &bank).context("cannot write the bank to disk");
            if board.survive(&node, stored)?.is_some() {
                node.publish(&banks, &bank).await?;
                bank.new_lines().iter().for_each(|line| log::info!("{}  {}", line.index, line.entry.text));
                board.advance();
            }
        }
    }
    Ok(())
}
