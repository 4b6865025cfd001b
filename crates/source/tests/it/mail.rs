use std::io::{Cursor, Write};

use malcast_source::open_bytes;

use crate::pack::*;

const PLAIN: &str = "From: a@example.org\r\nContent-Type: text/plain\r\n\r\nHello\r\n";

fn mail(boundary: &str, part: &str) -> String {
    format!(
        "Received: by x\r\n\tfor y\r\nContent-Type: multipart/mixed; boundary={boundary}\r\n\r\n\
         --{boundary}\r\n\r\nHello\r\n--{boundary}\r\n{part}\r\n--{boundary}--\r\n"
    )
}

fn with_script() -> String {
    mail(
        "in",
        "Content-Type: text/plain; charset=latin1; name=\"=?utf-8?Q?=C3=A9.js?=\"\r\nContent-Transfer-Encoding: base64\r\n\r\n//5h\r\nAA==",
    )
}

#[test]
fn attachments_are_members_byte_for_byte_at_any_depth() {
    let outer = mail(
        "out",
        &format!("Content-Type: message/rfc822\r\n\r\n{}", with_script()),
    );
    assert_eq!(
        unpacked("a", outer.into()).unwrap(),
        owned(&[("a!attachment-1!é.js", b"\xff\xfea\0")])
    );
    let mailbox = format!("From a\n{PLAIN}\nFrom b\n{}", with_script());
    assert_eq!(
        unpacked("a", mailbox.into()).unwrap()[1].0,
        "a!message-2.eml!é.js"
    );
}

#[test]
fn a_mail_without_attachments_is_a_sample_and_no_table_is_a_mail() {
    assert_eq!(
        unpacked("a", PLAIN.into()).unwrap(),
        owned(&[("a", PLAIN.as_bytes())])
    );
    assert_eq!(open_bytes("a", with_script().into()).unwrap()[0].name, "a");
}

#[test]
fn a_cut_mail_and_floods_of_parts_are_refused() {
    let whole = with_script();
    let nested = (0..500).fold(String::new(), |inner, depth| {
        mail(&format!("{depth}x"), &inner)
    });
    for text in [
        &whole[..whole.len() - 16],
        &mail("b", &"--b\r\n".repeat(100_000)),
        &nested,
    ] {
        assert!(unpacked("a", text.into()).is_err());
    }
}

#[test]
fn an_outlook_message_gives_its_attachments_and_a_document_stays_whole() {
    let compound = |streams: Files| {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        for (path, bytes) in streams {
            file.create_storage_all(path.rsplit_once('/').map_or("/", |pair| pair.0))
                .unwrap();
            file.create_stream(path).unwrap().write_all(bytes).unwrap();
        }
        file.into_inner().into_inner()
    };
    let inner = "__attach_version1.0_#00000000/__substg1.0_3701000D/__attach_version1.0_#00000000";
    let message = compound(&[
        ("__properties_version1.0", b""),
        (&format!("{inner}/__substg1.0_3707001F"), b"x\0.\0j\0s\0"),
        (&format!("{inner}/__substg1.0_37010102"), b"script"),
    ]);
    assert_eq!(
        unpacked("a", message).unwrap(),
        owned(&[("a!attachment-1/x.js", b"script")])
    );
    for name in ["WordDocument", "__properties_version1.0"] {
        let whole = compound(&[(name, b"x")]);
        assert_eq!(
            unpacked("a", whole.clone()).unwrap(),
            owned(&[("a", &whole)])
        );
    }
}
