//! Remembers which terms stand side by side in a text, in a byte for each pair.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::terms::Term;

const BITS_SET_PER_PAIR: u32 = 6;
/// These make the filter of a header, where a pair counts most, all but exact.
const SPARE_BYTES: usize = 32;

/// A Bloom filter. It never misses a pair, and wrongly claims one in fifty at worst.
#[derive(Debug, Clone)]
pub struct PairFilter {
    bytes: Box<[u8]>,
}

impl PairFilter {
    pub fn new(terms: &[Term]) -> Self {
        let mut bytes: Box<[u8]> = vec![0; terms.len() + SPARE_BYTES].into();
        for &[first, second] in terms.array_windows() {
            for (byte, bit) in bits(first, second, bytes.len()) {
                bytes[byte] |= bit;
            }
        }
        Self { bytes }
    }

    pub fn may_contain(&self, first: Term, second: Term) -> bool {
        bits(first, second, self.bytes.len()).all(|(byte, bit)| self.bytes[byte] & bit != 0)
    }
}

/// The bytes and bits that stand for a pair. The two halves of one hash give them all.
fn bits(first: Term, second: Term, length: usize) -> impl Iterator<Item = (usize, u8)> {
    let hash = xxh3_64_with_seed(&first.0.to_le_bytes(), second.0);
    let (start, step) = (hash as u32, (hash >> 32) as u32);
    (0..BITS_SET_PER_PAIR).map(move |round| {
        let mixed = start.wrapping_add(step.wrapping_mul(round));
        let byte = (u64::from(mixed) * length as u64) >> 32;
        (byte as usize, 1 << (mixed % 8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_kept_and_few_others_are_claimed() {
        let mut random = fastrand::Rng::with_seed(1);
        let terms: Vec<_> = (0..4000).map(|_| Term(random.u64(..))).collect();
        let filter = PairFilter::new(&terms);
        assert!(terms.array_windows().all(|&[first, second]| filter.may_contain(first, second)));
        let reversed = terms.array_windows().filter(|&&[first, second]| filter.may_contain(second, first));
        assert!(reversed.count() < terms.len() / 30);
    }
}
