//! The bounds on what is read, all far above real use. `docs/inputs.md` lists them.

pub const MIB: usize = 1 << 20;

/// An audit event with a large request body takes a few megabytes.
pub const RECORD_BYTES: usize = 16 * MIB;
/// A large stack has a few hundred.
pub const MILESTONES: usize = 100_000;
/// A rotated log in a compressed tar in a CI system's zip takes four.
pub const NESTING: usize = 8;
/// Compressed data may grow this many times over, once it is past `EXPANSION_GRACE`.
pub const EXPANSION: u64 = 1000;
pub const EXPANSION_GRACE: u64 = 64 * MIB as u64;
/// What a decompressor may allocate for its window: `xz -9` needs 65 MiB.
pub const WINDOW_BYTES: usize = 256 * MIB;
/// A zip file's index is at its end, so one that comes as a stream is held in memory.
pub const STREAMED_ZIP_BYTES: usize = 256 * MIB;
pub const TIMELINE_BYTES: usize = 128 * MIB;
/// A YAML dump is read whole. JSON is streamed, and has no limit on its size.
pub const YAML_BYTES: usize = 32 * MIB;
/// How far the beginning of a dump is searched for, below the warnings that stand above it.
pub const OPENING_BYTES: usize = MIB;
/// Objects and Events that are kept from one dump.
pub const OBJECTS: usize = 1_000_000;
/// The names that a run keeps of the files from which nothing was read.
pub const UNREAD_FILES: usize = 200;
pub const CONFIG_BYTES: usize = MIB;
/// Values that YAML aliases may repeat in one document.
pub const ALIASED_VALUES: usize = 100_000;
/// Groups of complaints in one run. Past this they are counted more coarsely, not refused.
pub const EVIDENCE: usize = 10_000;
/// The deleted pods and Events that a live watch remembers.
#[cfg(feature = "watch")]
pub const DELETED_OBJECTS: usize = 5000;
/// The newest runs that `--history` keeps.
pub const HISTORY_RUNS: usize = 500;
