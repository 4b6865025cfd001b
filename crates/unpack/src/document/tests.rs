use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::DeflateEncoder;

use super::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|&number| (number as u32).to_le_bytes())
        .collect()
}

/// Level 0 stores. `spoil` is joined to the flags and the method.
fn zip(files: Files, level: u32, spoil: usize) -> Vec<u8> {
    let (mut file, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in files {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(level));
        encoder.write_all(bytes).unwrap();
        let (method, packed) = if level == 0 {
            (0, bytes.to_vec())
        } else {
            (8, encoder.finish().unwrap())
        };
        let sum = crc32fast::hash(bytes) as usize;
        let shared = words(&[
            method << 16 | spoil,
            level as usize,
            sum,
            packed.len(),
            bytes.len(),
            name.len(),
        ]);
        let place = words(&[0, 0, 0, file.len()]);
        directory.extend(
            [
                b"PK\x01\x02\x14\0\x14\0",
                &shared[..],
                &place[2..],
                name.as_bytes(),
            ]
            .concat(),
        );
        file.extend([b"PK\x03\x04\x14\0", &shared[..], name.as_bytes(), &packed].concat());
    }
    let end = words(&[0, files.len() * 0x10001, directory.len(), file.len()]);
    [&file[..], &directory, b"PK\x05\x06", &end, b"\0\0"].concat()
}

fn compound(streams: Files) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        file.create_storage_all(path.rsplit_once('/').map_or("/", |pair| pair.0))
            .unwrap();
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

fn check(file: &[u8], format: &str, expected: &[(&str, &str)]) {
    let opened = open_document(file, &mut Allowance::default()).unwrap();
    let members = opened.members.unwrap();
    let texts = members
        .iter()
        .map(|member| (member.name.as_str(), str::from_utf8(&member.bytes).unwrap()));
    assert_eq!(
        (opened.format, &Vec::from_iter(texts)[..]),
        (format, expected)
    );
}

/// A compressed container of literals only.
fn macro_stream(source: &[u8]) -> Vec<u8> {
    let data: Vec<u8> = source
        .chunks(8)
        .flat_map(|eight| [&[0], eight].concat())
        .collect();
    [
        &[1],
        &(0xb000 | (data.len() as u16 - 1)).to_le_bytes()[..],
        &data,
    ]
    .concat()
}

#[test]
fn an_office_file_gives_its_content_however_it_is_zipped() {
    let project = compound(&[
        ("PROJECT", b"ID=1"),
        (
            "VBA/dir",
            &macro_stream(b"\x1a\0\x01\0\0\0M\x31\0\x04\0\0\0\x02\0\0\0"),
        ),
        (
            "VBA/M",
            &[
                b"pc",
                &macro_stream(b"Attribute VB_Name = 1\r\nSub Own()")[..],
            ]
            .concat(),
        ),
    ]);
    let mut files: Vec<(&str, &[u8])> = vec![
        ("[Content_Types].xml", b"<Types/>"),
        ("docProps/thumbnail.jpeg", b"thumbnail"),
        (
            "word/_rels/settings.xml.rels",
            br#"<R><R Target="http://a.example/t" TargetMode="External"/></R>"#,
        ),
        (
            "word/main",
            b"<w:document><w:p><w:t>one &amp; </w:t> <w:t>two</w:t></w:p></w:document>",
        ),
        ("word/media/logo.png", b"logo"),
        ("word/media/own.png", b"picture"),
        (
            "word/sheet.xml",
            br#"<worksheet><c t="s"><v>0</v></c><c><f>A1*2</f></c></worksheet>"#,
        ),
        ("word/styles.xml", b"<styles><t>Heading</t></styles>"),
        (
            "word/theme/_rels/theme.xml.rels",
            br#"<R><R Target="../media/logo.png"/></R>"#,
        ),
        ("word/vbaProject.bin", &project),
    ];
    for level in [0, 1, 9] {
        files.reverse();
        check(
            &zip(&files, level, 0),
            "office",
            &[
                ("word/_rels/settings.xml.rels", "http://a.example/t"),
                ("word/main", "one & two\n"),
                ("word/media/own.png", "picture"),
                ("word/sheet.xml", "A1*2\n"),
                ("word/vbaProject.bin/vba/m", "Sub Own()"),
            ],
        );
    }
}

#[test]
fn a_copy_token_may_overlap_what_it_writes() {
    let bytes = vba::decompress(b"\x01\x03\xb0\x02\x61\x45\x00", &mut Allowance::default());
    assert_eq!(bytes.unwrap(), [b'a'; 0x45 + 3 + 1]);
}

#[test]
fn binary_office_files_give_their_text_and_other_compound_files_are_no_documents() {
    let document = [&[0; 0x1a2][..], &words(&[0, 21]), b"own\r"].concat();
    let table = [
        &[2][..],
        &words(&[16, 0, 4]),
        &[0; 2],
        &words(&[1 << 30 | (2 * 0x1aa)]),
        &[0; 2],
    ]
    .concat();
    let word = compound(&[
        ("WordDocument", &document),
        ("0Table", &table),
        ("\x05SummaryInformation", b"author"),
    ]);
    check(&word, "office", &[("worddocument", "own\n")]);

    let book = b"\x31\0\x05\0Arial\xfc\0\x0d\0\x01\0\0\0\x01\0\0\0\x03\0\0ow\x3c\0\x03\0\x01n\0";
    check(
        &compound(&[("Workbook", book)]),
        "office",
        &[("workbook", "own\n")],
    );

    let text = |text: &[u8]| [&words(&[4008 << 16, text.len()]), text].concat();
    let slides = [
        words(&[1016 << 16 | 15, 14]),
        text(b"master"),
        words(&[1006 << 16 | 15, 11]),
        text(b"own"),
    ];
    check(
        &compound(&[("PowerPoint Document", &slides.concat())]),
        "office",
        &[("powerpoint document", "own\n")],
    );

    for other in [&compound(&[("Binary", b"x")])[..], b"MZ"] {
        assert!(open_document(other, &mut Allowance::default()).is_none());
    }
}

#[test]
fn an_opendocument_file_gives_its_text_and_formulas() {
    let files: Files = &[
        ("mimetype", b"application/vnd.oasis.opendocument.text"),
        (
            "content.xml",
            br#"<d><c t:formula="=1+2"><t:p>own <s>text</s></t:p></c></d>"#,
        ),
        (
            "styles.xml",
            b"<document-styles><p>Page</p></document-styles>",
        ),
    ];
    check(
        &zip(files, 1, 0),
        "opendocument",
        &[("content.xml", "=1+2\nown text\n")],
    );
}

#[test]
fn a_jar_is_read_despite_a_false_encryption_flag_and_method() {
    let files: Files = &[
        ("META-INF/MANIFEST.MF", b"m"),
        ("META-INF/A.RSA", b"s"),
        ("A.class", b"own"),
    ];
    for (level, spoil) in [(0, 0), (0, 1), (6, 1), (0, 0x4100_0001), (6, 0x4100_0000)] {
        check(&zip(files, level, spoil), "jar", &[("A.class", "own")]);
    }
    check(
        &zip(&[("mimetype", b"m"), ("a", b"own")], 1, 0),
        "package",
        &[("a", "own")],
    );
}

#[test]
fn an_apk_gives_the_strings_of_its_own_classes() {
    let mut dex = b"dex\n035\0".to_vec();
    dex.resize(0x70, 0);
    let mut add = |bytes: &[u8]| {
        dex.extend(bytes);
        dex.len() - bytes.len()
    };
    let strings = ["La/Own;", "Landroidx/B;", "run", "mine", "theirs"]
        .map(|text| add(&[&[0], text.as_bytes(), &[0]].concat()));
    let classes = [0, 1].map(|class| {
        // A `const` whose value looks like `const-string`, then a real one.
        let code = add(&[
            &words(&[0, 0, 0, 5])[..],
            &[0x14, 0, 0x1a, 0, 4, 0, 0x1a, 0, 3 + class, 0],
        ]
        .concat());
        let data = add(&[0, 0, 1, 0, 0, 1, code as u8 | 0x80, (code >> 7) as u8]);
        words(&[class.into(), 0, 0, 0, 0, 0, data, 0])
    });
    let (strings, types, methods, classes) = (
        add(&words(&strings)),
        add(&words(&[0, 1])),
        add(&words(&[0, 2])),
        add(&classes.concat()),
    );
    dex[0x38..0x68].copy_from_slice(&words(&[
        5, strings, 2, types, 0, 0, 0, 0, 1, methods, 2, classes,
    ]));
    let files: Files = &[
        ("AndroidManifest.xml", b"m"),
        ("classes.dex", &dex),
        ("res/layout/abc.xml", b"stock"),
        ("assets/a", b"own"),
    ];
    check(
        &zip(files, 1, 1),
        "apk",
        &[("assets/a", "own"), ("classes.dex", "La/Own;\nrun\nmine\n")],
    );
}

#[test]
fn bombs_are_refused() {
    let macros = [&[1][..], &b"\x03\xb0\x02\x61\xfc\x0f".repeat(300)].concat();
    for bomb in [
        zip(&[("A.class", &[0; 1 << 20])], 1, 0),
        compound(&[("Workbook", b""), ("VBA/dir", &macros)]),
    ] {
        let mut allowance = Allowance::default();
        allowance.spend(Allowance::BYTES - (1 << 19)).unwrap();
        assert_eq!(
            open_document(&bomb, &mut allowance).unwrap().members,
            Err(Error::OverLimit)
        );
    }
}
