use super::*;

#[test]
fn decoration_is_no_part_of_a_name() {
    for label in [
        "\x1b[1;32mCobalt Strike\x1b[0m",
        "**Cobalt Strike**",
        "`Cobalt Strike`",
        "“Cobalt Strike”",
        " ['Cobalt Strike'] ",
        "[Cobalt Strike](https://example.org/a)",
    ] {
        assert_eq!(clean_name(label), "Cobalt Strike", "{label}");
    }
    for label in ["(a) or (b)", "_hidden", "Kelihos (v3)", "LockBit 3.0"] {
        assert_eq!(clean_name(label), label);
    }
}

#[test]
fn each_group_of_spellings_is_one_family_and_no_other() {
    let groups: [&[&str]; 12] = [
        &["Cobalt Strike", "cobalt_strike", "#CobaltStrike."],
        &[
            "Emotet",
            "Ｅｍｏｔｅｔ",
            "\x1b[32mEMOTET\x1b[0m",
            "# emotet",
        ],
        &["Вирус", "ВИРУС"],
        &["APT-1", "apt1"],
        &["1", "+1", "1.0", "'1'"],
        &["-1", "−1", "-1.0"],
        &["1.5"],
        &["15"],
        &["<=50K"],
        &[">50K"],
        &["C"],
        &["C++"],
    ];
    let keyed = groups
        .iter()
        .enumerate()
        .flat_map(|(group, labels)| labels.iter().map(move |label| (group, family_key(label))));
    for (group, key) in keyed.clone() {
        assert_eq!(family_key(&key), key);
        for (other, other_key) in keyed.clone() {
            assert_eq!(group == other, key == other_key, "{key} {other_key}");
        }
    }
}

#[test]
fn clean_files_go_by_many_names() {
    for label in ["Goodware", "**clean**", "false_positives", "Benign files"] {
        assert!(is_benign(label), "{label}");
    }
    for label in ["CleanUpLoader", "Clean Master", "FakeClean", ""] {
        assert!(!is_benign(label), "{label}");
    }
}

#[test]
fn pseudo_families_are_unlabelled() {
    for label in [
        "",
        "?",
        "#N/A",
        "None",
        "Unknown RAT",
        "`unknown_rat`",
        "win.unknown_loader",
    ] {
        assert!(is_unlabelled(label), "{label}");
    }
    for label in ["0", "Obfuscator.ACY", "UnknownCrypter", "NanoCore"] {
        assert!(!is_unlabelled(label), "{label}");
    }
}
