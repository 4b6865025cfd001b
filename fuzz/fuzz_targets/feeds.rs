//! Feeds of every format, and with them the reader of tables.
#![no_main]

use std::io::Cursor;

use malcast_feeds::{ReadOptions, read, recognise};
use malcast_progress::Progress;
use malcast_source::Stream;
use malcast_table::Preview;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let options = ReadOptions::default();
    recognise(&Preview::of_bytes(data), &options);
    let stream = Stream {
        name: "input".to_owned(),
        reader: Box::new(Cursor::new(data.to_vec())),
    };
    let _ = read(stream, &options, &Progress::default(), &mut |_| Ok(()));
});
