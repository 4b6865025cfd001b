use super::nrv::compress;
use super::{set, unpack, words};
use crate::Error;
use crate::upx::nrv::Variant;

/// The headers of a 32-bit file with executable segments, given as offset and size.
fn headers(segments: &[(usize, usize)]) -> Vec<u8> {
    let mut bytes = vec![0; 52];
    set(&mut bytes, 0, b"\x7fELF\x01\x01\x01");
    set(&mut bytes, 28, &[52]);
    set(&mut bytes, 42, &[32, 0, segments.len() as u8]);
    for &(offset, size) in segments {
        bytes.extend(words(&[1, offset, offset, offset, size, size, 5, 0]));
    }
    bytes
}

fn block(data: &[u8]) -> Vec<u8> {
    let stream = compress(Variant::E, 1, data);
    [words(&[data.len(), stream.len(), 9]), stream].concat()
}

fn pack(segments: &[u8], gaps: &[u8], magic: &[u8; 4]) -> Vec<u8> {
    let mut body = [&[0; 4], &magic[..], &[0; 16], segments, b"the stub"].concat();
    body.resize(body.len().next_multiple_of(4), 0x90);
    let trailer = [&[0; 4], &magic[..], &[0; 4], magic, &[1; 28], &words(&[96])].concat();
    [
        headers(&[(0, 84 + body.len())]),
        body,
        gaps.to_vec(),
        trailer,
    ]
    .concat()
}

/// The original, and it packed.
fn program(magic: &[u8; 4]) -> (Vec<u8>, Vec<u8>) {
    let head = headers(&[(0, 416), (516, 60)]);
    let (code, gap, data, tail) = (b"abc".repeat(100), [1; 100], [2; 60], b"end");
    let segments = [&head, &code[..200], &code[200..], &data]
        .map(block)
        .concat();
    let stored = [&words(&[3, 3, 0]), &tail[..]].concat();
    let packed = pack(&segments, &[block(&gap), stored].concat(), magic);
    ([&head[..], &code, &gap, &data, tail].concat(), packed)
}

#[test]
fn the_original_and_what_was_appended_come_back_whatever_the_magic_and_class() {
    for magic in [b"UPX!", b"YTS\x99", &[0; 4]] {
        let (original, mut packed) = program(magic);
        assert_eq!(unpack(&original), None);
        set(&mut packed, 4, &[2, 2]);
        for cut in [0, 36, 48] {
            assert_eq!(
                unpack(&packed[..packed.len() - cut]),
                Some(Ok(original.clone()))
            );
        }
        packed.extend(b"config");
        assert_eq!(
            unpack(&packed),
            Some(Ok([&original[..], b"config"].concat()))
        );
    }
}

#[test]
fn a_file_cut_within_its_segments_is_damaged() {
    let (original, packed) = program(b"UPX!");
    let cut = 84 + 24 + block(&original[..116]).len() + 14;
    assert!(matches!(
        unpack(&packed[..cut]),
        Some(Err(Error::Damaged(_)))
    ));
}

#[test]
fn lzma_blocks_are_read() {
    // From Python's lzma, raw with lc=3, lp=0 and pb=2, after UPX's two bytes of properties.
    let stream = b"\x1a\x03\x00\x30\x98\x88\xad\x4b\x36\xed\x2f\x80\x7b\xff\xff\xf6\xb0\x40\x00";
    let head = headers(&[(0, 384)]);
    let segments = [
        block(&head),
        words(&[300, stream.len(), 14]),
        stream.to_vec(),
    ]
    .concat();
    let original = [head, b"abc".repeat(100)].concat();
    assert_eq!(unpack(&pack(&segments, &[], b"UPX!")), Some(Ok(original)));
}

#[test]
fn a_huge_block_or_a_distant_segment_is_refused() {
    let huge = [
        block(&headers(&[(0, 84 + (1 << 30))])),
        words(&[1 << 30, 4, 2, 0]),
    ];
    let distant = [block(&headers(&[(1 << 30, 99)])), block(&[0; 99])];
    for bomb in [huge, distant] {
        assert_eq!(
            unpack(&pack(&bomb.concat(), &[], b"UPX!")),
            Some(Err(Error::OverLimit))
        );
    }
}
