#![allow(missing_docs)]
use engagement_graph::*;
use rand::{RngExt, SeedableRng};
use std::time::Instant;
fn cpu() -> f64 {
    std::fs::read_dir("/proc/self/task")
        .unwrap()
        .map(|t| {
            std::fs::read_to_string(t.unwrap().path().join("schedstat"))
                .unwrap()
                .split(' ')
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        })
        .sum::<f64>()
        / 1e9
}
fn t<T>(n: &str, f: impl FnOnce() -> T) -> T {
    let (c, w) = (cpu(), Instant::now());
    let r = f();
    println!("{n}: wall {:.4} cpu {:.4}", w.elapsed().as_secs_f64(), cpu() - c);
    r
}
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let b = std::fs::read(&a[1]).unwrap();
    let w: Vec<u32> = b.as_chunks::<4>().0.iter().map(|x| u32::from_le_bytes(*x)).collect();
    drop(b);
    let cells = w.as_chunks::<3>().0;
    let m = cells.iter().map(|c| c[1]).max().unwrap() as usize + 1;
    let x = t("matrix", || {
        Matrix::from_sparse(
            m,
            cells.chunk_by(|a, b| a[0] == b[0]).map(|r| r.iter().map(|c| (c[1] as usize, c[2] as f64))),
        )
        .unwrap()
    });
    drop(w);
    let p = Progress::NONE;
    let c = t("clean", || Cleaning::default().run(&x, p).unwrap());
    println!("{}x{} {} factors", x.rows(), m, c.eigenvalues().len());
    let tree = t("tree", || c.spanning_tree(p).unwrap());
    let l = t("gn", || tree.girvan_newman_until(8, p).unwrap().cut(8));
    let pos = t("layout", || tree.layout(1));
    std::fs::write(format!("{}.json", a[1]), serde_json::to_string(&(&l, &pos, &tree)).unwrap()).unwrap();
    println!(
        "{}",
        std::fs::read_to_string("/proc/self/status")
            .unwrap()
            .lines()
            .find(|l| l.starts_with("VmHWM"))
            .unwrap()
    );
    if a.len() > 2 {
        t("second", || x.second_eigenvalue().unwrap());
        t("whole gn", || tree.girvan_newman(p).unwrap());
        let s = t("with spectrum", || Cleaning { spectrum: true, ..Default::default() }.run(&x, p).unwrap());
        let v = &s.spectrum().unwrap().values;
        println!("{:?} sum {}", [v[100], v[200], v[400]], v.iter().sum::<f64>());
        let f = t("fit", || MarchenkoPastur::fit(s.law().ratio(), v).unwrap());
        println!("{f:?} {}", v.iter().filter(|&&v| v > f.bounds()[1]).count());
        if x.rows() < 1000 {
            let mut r = rand_pcg::Pcg64::seed_from_u64(1);
            let e: Vec<Edge> = (0..3_000_000)
                .map(|_| {
                    let f = r.random_range(0..300000);
                    Edge { from: f, to: (f + r.random_range(0..100)) % 300000, weight: r.random() }
                })
                .collect();
            let g = Graph::new(300000, e).unwrap();
            t("pagerank", || g.pagerank());
            for n in [200usize, 3000] {
                let e: Vec<Edge> = (0..n * 3 / 2)
                    .map(|_| {
                        let f = r.random_range(0..n * 4 / 5);
                        Edge {
                            from: f,
                            to: if r.random_bool(0.93) {
                                r.random_range(0..n / 5) * 4 + f % 4
                            } else {
                                r.random_range(0..n * 4 / 5)
                            },
                            weight: 1.0,
                        }
                    })
                    .collect();
                let g = Graph::new(n, e).unwrap();
                let pos = t("forces", || g.layout(1));
                std::fs::write(
                    format!("/tmp/gs/f{n}.json"),
                    serde_json::to_string(&((0..n).map(|i| i % 4).collect::<Vec<_>>(), &pos, &g)).unwrap(),
                )
                .unwrap();
            }
        }
    }
}
