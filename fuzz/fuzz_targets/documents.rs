//! Office and OpenDocument files, JARs and APKs.
#![no_main]

use malcast_unpack::{Allowance, open_document};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let document = open_document(data, &mut Allowance::default());
    if let Some(members) = document.and_then(|document| document.members.ok()) {
        assert!(members.is_sorted_by_key(|member| &member.name));
    }
});
