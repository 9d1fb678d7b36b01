//! Surveys, costs, comparisons and profiles. A planted cost is so large that no noise can hide it.

use serde_json::{Value, json};

use crate::command_line::{khora, results};
use crate::driver::*;

const QUICKLY: &str = "--size 96x54 --pin render=high --pin shadow=low";

/// Sheets of smoke before a camera, as children of one entity or each by itself.
fn smoky(sheets: usize, parent: &str) -> String {
    let sheet = |at| {
        format!(
            r#""s{at}": ({parent} components: {{"Mesh": (), "Material": (opacity: 0.02),
                "Transform": (translation: (0, 2, 2.{at:02}), scale: (9, 4, 0.001))}}),"#
        )
    };
    format!(
        r#"Scene(entities: {{
            "camera": (components: {{"Transform": (translation: (0, 2, 4)), "Camera": ()}}),
            "floor": (components: {{"Transform": (scale: (3, 1, 3)), "Mesh": (shape: Plane)}}),
            "smoke": (name: "<b>Smoke</b> & =1"), {}
        }})"#,
        String::from_iter((0..sheets).map(sheet))
    )
}

#[test]
fn a_survey_puts_the_planted_cost_first_and_keeps_names_text() {
    let home = Home::with(&smoky(60, r#"parent: "smoke","#)).and("flat.ron", &smoky(60, ""));
    let found =
        results(&home, &format!("survey scene.ron --json -o r.html --target-fps 0.1 {QUICKLY}"));
    let (first, places) = (&found["costs"][0], found["places"].as_array().unwrap());
    assert_eq!(
        [&first["id"], &first["measured"], &found["holds"]],
        [&json!("smoke"), &json!(true), &json!(true)]
    );
    assert!(first["why"].as_str().unwrap().starts_with("overdraw") && places.len() >= 5);
    assert_eq!(
        (&places[0]["position"], &places[1]["source"]),
        (&json!([0.0, 2.0, 4.0]), &json!("floor"))
    );
    let report = home.read("r.html");
    assert!(
        report.contains("&lt;b&gt;Smoke") && !report.contains("<b>") && !report.contains("://")
    );
    assert!(report.contains("data:image/jpeg") && report.contains("data:image/png"));

    let (status, out, err) = khora(
        &home,
        &format!(
            "survey flat.ron --json --camera camera --target-fps 100000 --max-missed 0 {QUICKLY}"
        ),
    );
    let found: Value = serde_json::from_str(&out).unwrap();
    assert!(status == 1 && err.contains("1 of 1 places miss"), "{err}");
    assert_eq!(
        (&found["holds"], found["costs"][0]["ids"].as_array().unwrap().len()),
        (&json!(false), 60)
    );
}

#[test]
fn a_survey_goes_around_what_has_no_floor_and_refuses_what_it_cannot_measure() {
    let home = Home::with(r#"Scene(entities: {"ball": (components: {"Mesh": (shape: Sphere)})})"#)
        .and("empty.ron", "Scene()")
        .and("slow.ron", "Profile(gpu_speed: 0.5)");
    let found = results(&home, &format!("survey scene.ron --json {QUICKLY}"));
    let sources: Vec<_> =
        found["places"].as_array().unwrap().iter().map(|it| &it["source"]).collect();
    assert_eq!(sources, ["around"; 8]);
    for (arguments, status, cause) in [
        ("survey empty.ron", 1, "empty.ron: error: there is nothing to measure"),
        ("survey scene.ron --profile toaster", 1, "`toaster` is no profile's file"),
        ("survey scene.ron --camera ball", 1, "\"ball\" has no Camera"),
        ("survey scene.ron --pin render=best", 2, "best"),
        ("survey scene.ron -o scene.ron", 1, "it is the scene itself"),
        ("survey scene.ron --profile slow.ron -o slow.ron", 1, "it is the profile"),
        ("compare scene.ron t.jsonl", 2, "not one of each"),
        ("calibrate -o scene.ron", 1, "not written over"),
    ] {
        let (found, _, err) = khora(&home, arguments);
        assert!(found == status && err.contains(cause), "{arguments}: {err}");
    }
}

#[test]
fn scenes_and_traces_are_compared() {
    let trace = |factor: f32| {
        let mut random = fastrand::Rng::with_seed(factor.to_bits().into());
        let frame = |at| {
            format!(
                "{}\n",
                json!({"type": "frame", "frame": at, "cpu_ms": factor * (9.0 + 2.0 * random.f32())})
            )
        };
        format!(
            "{}\n{}",
            json!({"type": "header", "version": 1}),
            String::from_iter((0..200).map(frame))
        )
    };
    let home = Home::with(&smoky(60, ""))
        .and("clear.ron", &smoky(0, ""))
        .and("a.jsonl", &trace(1.0))
        .and("b.jsonl", &trace(1.001))
        .and("c.jsonl", &trace(1.1));
    let found =
        results(&home, &format!("compare scene.ron clear.ron --json --camera camera {QUICKLY}"));
    assert_eq!([&found["verdict"], &found["places"][0]["verdict"]], ["faster"; 2]);
    for (pair, verdict) in
        [("a.jsonl b.jsonl", "same"), ("a.jsonl c.jsonl", "slower"), ("c.jsonl a.jsonl", "faster")]
    {
        assert_eq!(results(&home, &format!("compare {pair} --json"))["verdict"], verdict);
    }
    assert_eq!(
        ["5", "20"].map(|most| khora(
            &home,
            &format!("compare a.jsonl c.jsonl --max-slower {most}")
        )
        .0),
        [1, 0]
    );
}

#[test]
fn a_busy_machine_does_not_make_a_trace_slower_but_added_work_does() {
    let trace = |ms: fn(usize) -> f32| {
        let frame = |at| json!({"type": "frame", "frame": at, "cpu_ms": ms(at)});
        let lines =
            [json!({"type": "header", "version": 1})].into_iter().chain((0..200).map(frame));
        String::from_iter(lines.map(|line| format!("{line}\n")))
    };
    let home = Home::with(&smoky(0, ""))
        .and("quiet.jsonl", &trace(|_| 10.0))
        .and("busy.jsonl", &trace(|at| if at % 20 < 12 { 12.0 } else { 10.0 }))
        .and("stepped.jsonl", &trace(|at| if at % 4 == 0 { 16.0 } else { 10.0 }))
        .and("heavy.jsonl", &trace(|at| if at % 20 < 12 { 20.0 } else { 10.0 }));
    for (other, verdict) in [("busy", "same"), ("stepped", "slower"), ("heavy", "slower")] {
        let found = results(&home, &format!("compare quiet.jsonl {other}.jsonl --json"));
        assert_eq!(found["verdict"], verdict, "{other}");
    }
    assert!(khora(&home, "compare quiet.jsonl busy.jsonl").1.contains("busy machine"));
}

#[test]
fn the_editor_surveys_leads_to_the_cost_and_shows_the_gain() {
    let home = Home::with(&smoky(40, r#"parent: "smoke","#));
    let mut editor = home.editor_at(egui::vec2(900.0, 700.0), 0.5);
    editor.click(&["Tune", "Measure", "Survey Level", "Cancel"]);
    assert!(!editor.shows("Cancel") && editor.shows("Where is it slowest?"));
    editor.click(&["Survey Level"]);
    editor.until(|editor| editor.shows("The worst place is"));
    editor.click(&["See all costs", "<b>Smoke</b> & =1"]);
    assert_eq!(editor.state().selected(), [id("smoke")]);
    editor.command("edit.delete");
    assert!(editor.shows("The scene has changed since"));
    editor.command("window.compare");
    editor.click(&["From here", "Compare with Before"]);
    editor.until(|editor| editor.shows("the mean frame goes"));
    assert!(editor.shows("Faster by"));
    for command in ["measure.wipe", "measure.difference"] {
        editor.command(command);
        editor.run_steps(2);
        assert!(editor.shows("Plan or device"));
    }
    assert_eq!(editor.state_mut().engine().gpu().unwrap().error_count(), 0);
}
