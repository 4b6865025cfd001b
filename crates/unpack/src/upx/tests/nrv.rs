use crate::upx::nrv::{Variant, decompress};

struct Writer {
    bytes: Vec<u8>,
    word: usize,
    word_at: usize,
    free_bits: usize,
}

impl Writer {
    fn bits(&mut self, value: usize, count: usize) {
        for shift in (0..count).rev() {
            if self.free_bits == 0 {
                (self.word_at, self.free_bits) = (self.bytes.len(), 8 * self.word);
                self.bytes.resize(self.word_at + self.word, 0);
            }
            self.free_bits -= 1;
            let bit = (value >> shift & 1) as u8;
            self.bytes[self.word_at + self.free_bits / 8] |= bit << (self.free_bits % 8);
        }
    }

    fn number(&mut self, value: usize, paired: bool, last: bool) {
        if value >= 4 && paired {
            self.number(value / 4 + 1, paired, false);
            self.bits(value >> 1, 1);
        } else if value >= 4 {
            self.number(value / 2, paired, false);
        }
        self.bits(value << 1 | usize::from(last), 2);
    }

    fn distance(&mut self, coded: usize, variant: Variant) {
        self.bits(0, 1);
        self.number((coded >> 8) + 3, variant != Variant::B, true);
        self.bytes.push(coded as u8);
    }
}

/// Takes the longest match at a few fixed distances.
pub(super) fn compress(variant: Variant, word: usize, data: &[u8]) -> Vec<u8> {
    let mut out = Writer {
        bytes: Vec::new(),
        word,
        word_at: 0,
        free_bits: 0,
    };
    let far = if variant == Variant::B { 0xd00 } else { 0x500 };
    let (mut at, mut last) = (0, 1);
    while at < data.len() {
        let matching = |back: usize| {
            data[at..]
                .iter()
                .zip(&data[at - back..])
                .take_while(|(a, b)| a == b)
                .count()
        };
        let distances = [1, 3, 20, 0x500, 0x501, 0xd00, 0xd01]
            .into_iter()
            .filter(|&back| back <= at);
        let best = distances.map(|back| (matching(back), back)).max();
        let Some((length, back)) =
            best.filter(|&(length, back)| length > 1 + usize::from(back > far))
        else {
            out.bits(1, 1);
            out.bytes.push(data[at]);
            at += 1;
            continue;
        };
        let (code, mut bits, rest) = match (variant, length - usize::from(back > far)) {
            (Variant::E, short @ 2..=3) => (short, 2, None),
            (Variant::E, short @ 2..=5) => (short - 2, 3, None),
            (Variant::E, long) => (0, 2, Some(long - 4)),
            (_, short @ 2..=4) => (short - 1, 2, None),
            (_, long) => (0, 2, Some(long - 3)),
        };
        if back == last {
            out.bits(0b001, 3);
        } else if variant == Variant::B {
            out.distance(back - 1, variant);
        } else {
            bits -= 1;
            out.distance((back - 1) << 1 | !(code >> bits) & 1, variant);
        }
        out.bits(code, bits);
        if let Some(rest) = rest {
            out.number(rest, false, true);
        }
        (at, last) = (at + length, back);
    }
    out.distance(0xffff_ffff, variant);
    out.bytes
}

#[test]
fn each_variant_round_trips_and_refuses_what_does_not_fit() {
    let letter = |n: u64| (n.wrapping_mul(n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62) as u8;
    let data: Vec<_> = (0..9000).map(letter).chain([7; 999]).collect();
    for variant in [Variant::B, Variant::D, Variant::E] {
        for word in [1, 2, 4] {
            let (stream, mut output) = (compress(variant, word, &data), vec![0; data.len()]);
            assert_eq!(
                decompress(variant, word, &stream, &mut output),
                Some(data.len())
            );
            assert_eq!(output, data);
            assert_eq!(decompress(variant, word, &stream, &mut output[1..]), None);
            assert_eq!(decompress(variant, word, &stream[..999], &mut output), None);
        }
    }
}
