//! The two random number generators whose output AutoIt XORs with its data.

/// That of EA05: the second lowest to ninth lowest bits of each number of MT19937.
pub(super) fn mersenne_twister(bytes: &mut [u8], seed: u32) {
    const WORDS: usize = 624;
    let mut state = [seed; WORDS];
    for i in 1..WORDS {
        let last = state[i - 1];
        state[i] = (last ^ last >> 30)
            .wrapping_mul(0x6c07_8965)
            .wrapping_add(i as u32);
    }
    for (byte, i) in bytes.iter_mut().zip((0..WORDS).cycle()) {
        let joined = state[i] & 0x8000_0000 | state[(i + 1) % WORDS] & 0x7fff_ffff;
        state[i] = state[(i + 397) % WORDS] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df);
        let mut number = state[i] ^ state[i] >> 11;
        number ^= number << 7 & 0x9d2c_5680;
        number ^= number << 15 & 0xefc6_0000;
        *byte ^= ((number ^ number >> 18) >> 1) as u8;
    }
}

/// That of EA06: the highest byte of every second number of Agner Fog's RANROT-B.
pub(super) fn ranrot(bytes: &mut [u8], mut seed: u32) {
    const WORDS: usize = 17;
    let mut state = [(); WORDS].map(|()| {
        seed = 1u32.wrapping_sub(seed.wrapping_mul(0x53a9_b4fb));
        seed
    });
    let mut i = 0;
    let numbers = std::iter::repeat_with(|| {
        let lagged = state[(i + 10) % WORDS];
        let number = state[i].rotate_left(9).wrapping_add(lagged.rotate_left(13));
        state[i] = number;
        i = i.checked_sub(1).unwrap_or(WORDS - 1);
        number
    });
    for (byte, number) in bytes.iter_mut().zip(numbers.skip(10).step_by(2)) {
        *byte ^= (number >> 24) as u8;
    }
}
