//! Alerts for a job that runs every day.

use super::{around, long, rows, week, with_counts};

/// Forty steady weeks of two series, and then these counts of the first.
fn ending(name: &str, last: &[f64]) -> String {
    long(&[
        (name, [&around(200.0, 40), last].concat()),
        ("other", around(3000.0, 40 + last.len())),
    ])
}

#[test]
fn with_a_state_an_episode_is_told_once_and_again_when_much_worse() {
    let sandbox = with_counts("");
    let tell = |last: &[f64]| {
        sandbox.write("counts.csv", ending("a", last));
        let run = sandbox.run("alerts counts.csv --state told.json --fail-on-alert --format csv");
        (
            run.status,
            run.rows()
                .iter()
                .map(|row| row["id"].clone())
                .collect::<Vec<_>>(),
        )
    };
    let told = (3, vec![format!("surge/{}/a", week(40))]);
    assert_eq!(tell(&[900.0]), told);
    assert_eq!(tell(&[900.0]), (0, vec![]));
    assert_eq!(tell(&[900.0, 1100.0]), (0, vec![]));
    assert_eq!(tell(&[900.0, 1100.0, 9000.0]), told);
}

#[test]
fn a_job_that_missed_some_runs_catches_up() {
    let sandbox = with_counts(&ending("a", &[]));
    assert_eq!(
        sandbox
            .succeed("alerts counts.csv --state told.json --format text")
            .stdout,
        ""
    );
    sandbox.write("counts.csv", ending("a", &[900.0, 200.0, 200.0]));
    let text = sandbox
        .succeed("alerts counts.csv --state told.json --format text")
        .stdout;
    assert!(
        text.contains(&format!(
            "\n- surge `a`: 900 for the week of {}, against ",
            week(40)
        )),
        "{text}"
    );
}

#[test]
fn a_state_replaces_no_other_file_and_serves_one_length_of_period() {
    let sandbox = with_counts(&ending("a", &[]));
    assert_eq!(
        sandbox.run("alerts counts.csv --state counts.csv").status,
        2
    );
    assert_eq!(
        std::fs::read_to_string(sandbox.path("counts.csv")).unwrap(),
        ending("a", &[])
    );
    sandbox.succeed("alerts counts.csv --state told.json");
    sandbox.write("days.csv", "ds,y\n2024-01-01,1\n2024-01-02,1\n");
    sandbox.refuse(
        "alerts days.csv --state told.json",
        "this state file is for weeks",
    );
}

#[test]
fn a_sensor_that_has_mostly_broken_is_a_drop_and_only_picks_kinds() {
    let alerts = |kinds: &str| {
        rows(
            include_str!("drop.csv"),
            &format!("alerts --as-of 2026-11-30 --last 2 --only {kinds}"),
        )
    };
    let ids: Vec<_> = alerts("drop,stopped")
        .iter()
        .map(|row| row["id"].clone())
        .collect();
    assert_eq!(ids, ["drop/2026-11-16/all"; 2]);
    assert_eq!(alerts("surge"), []);
}

#[test]
fn too_short_to_tell_is_not_no_alerts() {
    let run = with_counts(&long(&[("a", vec![5.0, 6.0, 900.0])])).succeed("alerts counts.csv");
    assert!(
        run.stdout.contains("too short to tell") && !run.stdout.contains("No alerts"),
        "{run:?}"
    );
}

#[test]
fn names_stay_text_in_a_message_and_in_metrics() {
    let sandbox = with_counts(&ending(r#""<!here> ""x.example\`""#, &[900.0]));
    let text = sandbox.succeed("alerts counts.csv --format text").stdout;
    assert!(
        text.contains(r#"surge `\u{3c}!here\u{3e} "x[.]example\\u{60}`: 900"#),
        "{text}"
    );
    let metrics = sandbox
        .succeed("alerts counts.csv --format prometheus")
        .stdout;
    for line in [
        r#"malcast_alert_excess{series="<!here> \"x.example\\`",kind="surge",period="2023-10-09","#,
        "\nmalcast_alerts{kind=\"surge\"} 1\n",
        "\nmalcast_counts_stale 1\n",
    ] {
        assert!(metrics.contains(line), "{line}\n{metrics}");
    }
    sandbox.refuse("forecast counts.csv --format text", "are for alerts");
}
