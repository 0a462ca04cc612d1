use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::parallel::{Needs, compute, map, ordered, ordered_with, reserve_for_job};
use super::{Budget, Latency};

const MB: u64 = 1 << 20;

fn on_lustre(threads: usize) -> Budget {
    Budget { threads, lanes: 12, latency: Some(Latency::High), ..Budget::default() }
}

/// Counts the threads that are inside a stretch of code at once.
#[derive(Default)]
struct Crowd {
    now: AtomicUsize,
    most: AtomicUsize,
}

impl Crowd {
    fn visit(&self) {
        self.most.fetch_max(self.now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::yield_now();
        self.now.fetch_sub(1, SeqCst);
    }
}

#[test]
fn nested_calls_keep_their_order() {
    let rows: Vec<usize> = (0..50).collect();
    let table = || map(&rows, |&row| map(&rows, |&column| row * 50 + column));
    for budget in [Budget::default(), on_lustre(1)] {
        assert_eq!(budget.measure(table).0.concat(), (0..2500).collect::<Vec<_>>());
    }
}

#[test]
fn an_error_of_the_sink_ends_the_work() {
    let outcome = ordered(usize::MAX, |job| job, |job| if job < 10 { Ok(()) } else { Err(job) });
    assert_eq!(outcome, Err(10));
}

#[test]
fn all_lanes_wait_at_once_but_only_the_allowed_threads_compute() {
    let (requests, crowd) = (Barrier::new(4), Crowd::default());
    on_lustre(1).measure(|| {
        map(&[(); 4], |()| {
            requests.wait();
            // A call inside `compute` must not wait for the only core.
            (0..20).for_each(|_| drop(compute(|| map(&[(); 3], |()| compute(|| crowd.visit())))));
        })
    });
    assert_eq!(crowd.most.into_inner(), 1);
}

#[test]
fn large_buffers_are_counted_in_bytes_however_many_lanes_there_are() {
    let scan = |bytes| {
        let needs = Needs { bytes, ..Needs::default() };
        ordered_with(20, needs, |(): &mut (), _| std::thread::yield_now(), Ok::<_, ()>)
    };
    let peak =
        |budget: Budget, bytes| budget.measure(|| map(&[(); 30], |()| scan(bytes))).1.peak_memory;
    assert_eq!(peak(on_lustre(1), 100 * MB), 100 * MB);
    assert!(peak(on_lustre(3), 100 * MB) <= 300 * MB);
    assert!(peak(on_lustre(1), 10 * MB) <= 64 * MB);
    assert_eq!(peak(Budget { memory: 50 * MB, ..on_lustre(8) }, 100 * MB), 100 * MB);
}

#[test]
fn a_job_that_holds_memory_gets_more_and_gives_all_back() {
    let job = |&(): &()| {
        reserve_for_job(100 * MB);
        map(&[(); 1], |()| reserve_for_job(100 * MB));
    };
    let (done, traffic) = on_lustre(1).measure(|| map(&[(); 30], job).len());
    assert_eq!((done, traffic.peak_memory), (30, 200 * MB));
}
