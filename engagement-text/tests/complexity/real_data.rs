use engagement_text::complexity::*;
use engagement_text::*;
fn cpu() -> f64 { std::fs::read_dir("/proc/self/task").unwrap().map(|t| std::fs::read_to_string(t.unwrap().path().join("schedstat")).unwrap().split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>()/1e9 }
#[test]
#[ignore]
fn scratch() {
    let rows: Vec<_> = csv::Reader::from_path("/work/shared/data/forum/bicycles-meta.csv").unwrap().records().map(|r| r.unwrap()).collect();
    let mut ids = std::collections::HashMap::new();
    let w: Vec<(usize,&str)> = rows.iter().map(|r| { let n = ids.len(); (*ids.entry(&r[3]).or_insert(n), &r[6]) }).collect();
    let posts = crate::posts(&w);
    export_posts(&posts, std::fs::File::create("/tmp/cx/posts.jsonl").unwrap()).unwrap();
    let run = |name, posts: &[_], r: Resources| { let t = cpu(); let c = Complexity::of_authors(posts, ids.len(), &r, Progress::NONE).unwrap(); eprintln!("{name} {:.3} {:?}", cpu()-t, c.notes); c };
    for _ in 0..std::env::var("N").map_or(2, |n| n.parse().unwrap()) { run("plain", &posts, Resources::default()); }
    if std::env::var("N").is_ok() { return }
    let g = Grams::learn(&w.iter().map(|p| p.1).collect::<Vec<_>>());
    run("space", &posts, Resources{space:Some(&g),..Default::default()});
    for n in [10_000, 40_000] { let one: Vec<_> = w.iter().cycle().take(n).map(|p| (0,p.1)).collect(); run("one", &crate::posts(&one), Resources::default()); run("one space", &crate::posts(&one), Resources{space:Some(&g),..Default::default()}); }
    if let Ok(p) = Parses::open("/tmp/cx/posts.conllu").inspect_err(|e| eprintln!("{e}")) { let t=cpu(); let _ = Parses::open("/tmp/cx/posts.conllu"); let t1 = cpu(); let wn = WordNet::open("/usr/share/wordnet").unwrap(); eprintln!("read {} wn {}", t1-t, cpu()-t1);
      let c = run("all", &posts, Resources{space:Some(&g),parses:Some(&p),wordnet:Some(&wn),language:None});
      for i in &c.indices { let v: Vec<_> = i.values.iter().flatten().collect(); eprintln!("{} {} {:.3}", i.name, v.len(), v.iter().copied().sum::<f64>()/v.len() as f64); } }
}
