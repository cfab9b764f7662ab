use std::ops::Range;

/// A set of indexes below a fixed bound, which lists them in ascending order.
#[derive(Clone, Debug)]
pub(super) struct BitSet {
    words: Vec<u64>,
    len: usize,
}

impl BitSet {
    pub fn new(bound: usize) -> Self {
        Self { words: vec![0; bound.div_ceil(64)], len: 0 }
    }

    #[inline]
    pub fn set(&mut self, index: usize, member: bool) {
        let (word, bit) = (&mut self.words[index / 64], 1 << (index % 64));
        self.len = self.len + usize::from(member) - usize::from(*word & bit != 0);
        *word = if member { *word | bit } else { *word & !bit };
    }

    /// The lowest member in a range.
    #[inline]
    pub fn first_in(&self, range: Range<usize>) -> Option<usize> {
        let at = range.start / 64;
        let (&here, later) = self.words.get(at..range.end.div_ceil(64))?.split_first()?;
        let member = if here >> (range.start % 64) != 0 {
            range.start + (here >> (range.start % 64)).trailing_zeros() as usize
        } else {
            let skipped = later.iter().position(|&word| word != 0)?;
            (at + 1 + skipped) * 64 + later[skipped].trailing_zeros() as usize
        };
        (member < range.end).then_some(member)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        let mut next = 0;
        (0..self.len).map(move |_| {
            let member = self.first_in(next..self.words.len() * 64).unwrap_or_default();
            next = member + 1;
            member
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn members_come_once_and_in_order() {
        let mut set = super::BitSet::new(256);
        for (index, member) in [(255, true), (63, true), (0, true), (63, true), (64, true), (0, false), (9, false)] {
            set.set(index, member);
        }
        assert!(set.iter().eq([63, 64, 255]));
        assert_eq!([65..255, 65..256, 256..256].map(|range| set.first_in(range)), [None, Some(255), None]);
    }
}
