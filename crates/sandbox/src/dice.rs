//! Seeded randomness that is the same on every platform.

use rand::SeedableRng;

pub type Dice = rand::rngs::Xoshiro256PlusPlus;

/// Dice that depend on the seed and on `subject` alone.
pub fn dice(seed: u64, subject: &[&[u8]]) -> Dice {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes());
    for part in subject {
        hasher.update(part);
    }
    Dice::from_seed(hasher.finalize().into())
}
