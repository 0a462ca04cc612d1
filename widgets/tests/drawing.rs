//! What the widgets put on screen.

use std::collections::BTreeMap;

use proptest::prelude::*;
use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
use widgets::*;

fn screen(width: u16, height: u16, draw: impl FnOnce(Rect, &mut Buffer)) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    draw(buffer.area, &mut buffer);
    let line = |row: Rect| -> String { row.positions().map(|at| buffer[at].symbol()).collect() };
    let lines: Vec<_> = buffer.area.rows().map(line).collect();
    lines.join("\n")
}

fn plain(plot: &Plot, width: u16, height: u16) -> String {
    let theme = Theme::default().at(Depth::Plain);
    screen(width, height, |area, buffer| {
        PlotView::new(plot, &Look::default(), &theme).render(area, buffer);
    })
}

fn axis(name: &str) -> Axis {
    Axis::new(Label::new(name, "m"), -1e-5, 1e-5)
}

fn field(amplitude: f64) -> Plot {
    let grid = Grid::from_fn(200, 100, |column, row| match (column, row) {
        (150, 80) => Sample::of(f64::NAN),
        (..30, ..30) => Sample::without_value(State::Unwritten),
        (170.., ..30) => Sample::without_value(State::Unread),
        _ => Sample::of(amplitude * (column as f64 / 30.0).sin()),
    });
    let value = Label::new("E/z", "V/m");
    Plot::Heatmap(Heatmap::new(axis("z"), axis("x"), value, grid))
}

fn pulse(amplitude: f64, bars: bool) -> Plot {
    let samples = (0..4000).map(|index| {
        let envelope = amplitude * (-(f64::from(index - 2000) / 700.0).powi(2)).exp();
        Sample::of(envelope * if bars { 1.0 } else { f64::from(index).cos() })
    });
    let chart = Chart::even(axis("z"), Label::new("E/x", "V/m"), samples);
    Plot::Chart(Chart { bars, ..chart })
}

fn tree(leaves: usize) -> Tree {
    let node = |path: String, depth| Node {
        name: path.clone(),
        path,
        detail: "4×6".into(),
        depth,
        kind: Kind::Data,
    };
    let groups = [node("top".into(), 0), node("inner".into(), 1)];
    let leaves = (0..leaves).map(|leaf| node(format!("leaf{leaf}"), 2));
    let mut tree = Tree::default();
    tree.set_nodes(groups.into_iter().chain(leaves).collect());
    tree
}

#[test]
fn nan_unwritten_and_unread_look_unlike_any_value() {
    insta::assert_snapshot!(plain(&field(3e11), 56, 13));
}

#[test]
fn a_fast_oscillation_keeps_its_envelope() {
    insta::assert_snapshot!(plain(&pulse(3e11, false), 56, 11));
}

#[test]
fn bars_stand_on_zero() {
    insta::assert_snapshot!(plain(&pulse(3e11, true), 56, 9));
}

#[test]
fn curves_are_told_apart_without_colour_and_say_where_they_leave_the_range() {
    let curve = |number: i32| Curve {
        name: format!("run{number}"),
        points: (-9..=9)
            .map(|at| (f64::from(at) * 1e-6, Sample::of(f64::from(at * number))))
            .collect(),
    };
    let plot =
        Plot::Chart(Chart::new(axis("z"), Label::new("a0", ""), (1..8).map(curve).collect()));
    let look = Look { lock: Some(Limits::between(-70.0, 50.0)), ..Look::default() };
    let theme = Theme::default().at(Depth::Plain);
    insta::assert_snapshot!(screen(56, 16, |area, buffer| {
        PlotView::new(&plot, &look, &theme).render(area, buffer);
    }));
}

#[test]
fn patches_are_outlined_and_layers_named() {
    let part = |start: f64, end: f64, value: f64| {
        let axis = |name| Axis::new(Label::new(name, "m"), start, end);
        let grid = Grid::from_fn(8, 8, |column, _| Sample::of(value + column as f64));
        Heatmap::new(axis("z"), axis("x"), Label::new("rho", ""), grid)
    };
    let mut heatmap = part(0.0, 8.0, 0.0);
    heatmap.refine(&part(1.0, 4.0, 8.0), [64, 64]);
    heatmap.overlay("beam\u{202e}".into(), &part(6.0, 7.0, 9.0), [64, 64]);
    insta::assert_snapshot!(plain(&Plot::Heatmap(heatmap), 56, 14));
}

#[test]
fn a_long_tree_scrolls_to_what_is_revealed() {
    let (mut tree, theme) = (tree(100_000), Theme::default());
    assert!(tree.reveal("leaf70000"));
    tree.scroll_into(2);
    let view = TreeView { tree: &tree, theme: &theme, focused: true };
    let text = screen(22, 2, |area, buffer| view.render(area, buffer));
    assert_eq!(text, "      leaf69999   4×6 \n      leaf70000   4×6 ");

    tree.ascend();
    tree.ascend();
    tree.step(5);
    assert_eq!(tree.selected().unwrap().path, "inner");
}

#[test]
fn a_timeline_shows_one_bad_iteration_among_many() {
    let timeline = Timeline {
        count: 100_000,
        current: 25_000,
        marks: &BTreeMap::from([(75_000, Mark::Unreadable), (75_001, Mark::Unfinished)]),
        theme: &Theme::default(),
    };
    let text = screen(9, 1, |area, buffer| timeline.render(area, buffer));
    assert_eq!(text, "━━◆───!──");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn plots_stay_inside_any_area(
        (width, height) in (0..40u16, 0..12u16),
        amplitude in prop::num::f64::ANY,
        scale in prop::sample::select(&Scale::ALL[..]),
    ) {
        let (theme, look) = (Theme::default(), Look { scale: Some(scale), ..Look::default() });
        for plot in [field(amplitude), pulse(amplitude, false), pulse(amplitude, true)] {
            let mut buffer = Buffer::empty(Rect::new(0, 0, 44, 14));
            let area = Rect::new(2, 1, width, height);
            let view = PlotView::new(&plot, &look, &theme).cursor(Some([1.0, 0.0]));
            view.outline(Some([[0.0, 0.5], [0.5, 1.0]])).render(area, &mut buffer);
            let mut outside = buffer.area.positions().filter(|&at| !area.contains(at));
            prop_assert!(outside.all(|at| buffer[at].symbol() == " "));
        }
    }
}
