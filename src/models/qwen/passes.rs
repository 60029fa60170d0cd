//! Taking tokens through the model with one adapter. On a GPU, a short pass is a graph.

use std::rc::Rc;

use tch::{Kind, Tensor};

use super::{
    adapter::Adapter,
    decoder::{Decoder, MASK_ALIGNMENT, Pass},
    past::Past,
    sequence::Sequence,
};
use crate::cuda::Recorded;

/// A short pass is padded to one of these numbers of tokens. Launched one by one, its kernels would take the host twice
/// as long as they take the GPU.
pub const GRAPH_TOKENS: [usize; 4] = [1, 8, 24, 64];
/// It fills a pass up, as a guess that nobody looks at.
const PADDING: u32 = 0;

pub struct Passes {
    decoder: Rc<Decoder>,
    adapter: Adapter,
    pub past: Past,
    /// The narrowest first, each with the pass that its graph reads.
    graphs: Vec<(usize, Pass, Recorded<Tensor>)>,
}

impl Passes {
    pub fn new(decoder: &Rc<Decoder>, adapter: Adapter, context: usize) -> Self {
        let widths = if decoder.compute.gpu.is_some() { &GRAPH_TOKENS[..] } else { &[] };
        let capacity = (context + widths.last().unwrap_or(&0)).next_multiple_of(MASK_ALIGNMENT);
        Self {
            decoder: Rc::clone(decoder),
            adapter,
            past: Past::new(&decoder.compute, &decoder.config, capacity),
            graphs: widths.iter().map(|&width| (width, empty_pass(decoder, width), Recorded::default())).collect(),
        }
    }

    /// Gives each token's last hidden state, which the next pass may overwrite. The first `lasting` tokens are kept,
    /// from `first_slot` on.
    pub fn run(&mut self, mut tokens: Sequence, first_slot: usize, lasting: usize) -> Tensor {
        let Self { decoder, adapter, past, graphs } = self;
        let count = tokens.len();
        let fill = |pass: &mut Pass, tokens: &Sequence| {
            tokens.embed(decoder, &mut pass.embedded);
            pass.places.copy_(&tokens.places(first_slot, lasting));
        };
        let Some((width, pass, graph)) = graphs.iter_mut().find(|(width, ..)| *width >= count) else {
            let mut pass = Pass { end: Some(first_slot + count), ..empty_pass(decoder, count) };
            fill(&mut pass, &tokens);
            return decoder.forward(&pass, &adapter.0, past);
        };
        (count..*width).for_each(|_| tokens.push(PADDING));
        fill(pass, &tokens);
        graph.run(decoder.compute.gpu.as_ref(), || decoder.forward(pass, &adapter.0, past)).narrow(0, 0, count as i64)
    }
}

fn empty_pass(decoder: &Decoder, tokens: usize) -> Pass {
    let compute = &decoder.compute;
    Pass {
        embedded: Tensor::empty([tokens as i64, decoder.config.hidden_size], (compute.kind, compute.device)),
        places: Tensor::empty([5, tokens as i64], (Kind::Int64, compute.device)),
        end: None,
    }
}
