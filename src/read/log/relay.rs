//! Reads a long text on one thread while another takes its lines.

use std::sync::mpsc;
use std::{io, panic, thread};

use super::lines::{Block, Cutter};

/// A text of up to this many blocks is not worth a thread.
const SHORT: u64 = 4;
/// Blocks that go round between the threads.
const IN_FLIGHT: usize = 3;

/// Gives every block to `take`, in order.
pub fn run(
    mut cutter: Cutter<'_>,
    mut take: impl FnMut(&Block) -> io::Result<()> + Send,
) -> io::Result<()> {
    let mut spent = Block::default();
    for count in 1.. {
        let Some(block) = cutter.next(spent)? else { return Ok(()) };
        take(&block)?;
        spent = block;
        if count == SHORT && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
            break;
        }
    }
    let (to_taker, full) = mpsc::channel();
    let (to_cutter, returned) = mpsc::channel();
    thread::scope(|scope| {
        // The text stays here, since an archive's member cannot be sent to another thread.
        let taker = thread::Builder::new().spawn_scoped(scope, move || -> io::Result<()> {
            for block in full {
                take(&block)?;
                // Once the text has ended, nobody waits for it.
                to_cutter.send(block).ok();
            }
            Ok(())
        })?;
        let fresh = (1..IN_FLIGHT).map(|_| Block::default());
        let fed = feed(cutter, fresh.chain([spent]).chain(returned), to_taker);
        // The taker's error lies earlier in the text.
        taker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).and(fed)
    })
}

/// Fills the spent blocks and sends them on, until the text ends or the taker has failed.
fn feed(
    mut cutter: Cutter<'_>,
    spent: impl Iterator<Item = Block>,
    to_taker: mpsc::Sender<Block>,
) -> io::Result<()> {
    for spent in spent {
        let Some(block) = cutter.next(spent)? else { break };
        if to_taker.send(block).is_err() {
            break;
        }
    }
    Ok(())
}
