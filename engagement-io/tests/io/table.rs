use engagement_core::{Column, Table};
use engagement_io::read_table;

use crate::*;

fn table(text: &str) -> Result<Table, Error> {
    Ok(read_table(folder(&[("t.csv", text.as_bytes())]).path().join("t.csv"), &["y"])?.table)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = table("x,kind,y\n1.5,a,-2\n1234.5,b,0.125\n").unwrap();
    assert!(
        clean.numeric("y") == Ok(&[-2.0, 0.125]) && matches!(clean.column("kind"), Some(Column::Factor(_)))
    );
    for text in [
        "Marks\r\n;x;kind;Y\r\n0;1,5;a;-2\r\n;;;\r\n1;1.234,5;b;0,125",
        "x, kind, y\n\"1,5\", a, '-2\n\"1,234.5\", b, 1.25E-1",
    ] {
        assert_eq!(table(text).unwrap(), clean, "{text}");
    }
    assert_eq!(
        table("k,x,y\nRed,\"1,200\",0.5\nred,3,1\nred,4,1"),
        table("k,x,y\nred,1200,0.5\nred,3,1\nred,4,1")
    );
    assert_eq!(table("k,y\nblé,1\nblé,2\nble\u{301},3"), table("k,y\nblé,1\nblé,2\nblé,3"));
    assert_eq!(table("y\n1\n\n3\n\n").unwrap().rows(), 3);
    assert!(table("x,y\nNA,1\n,2\n-,3").unwrap().numeric("x").unwrap().iter().all(|value| value.is_nan()));
}

#[test]
fn doubtful_cells_are_refused() {
    assert_refused(table("x,y\n1,1\n2,2\nabout 3,3"), Some(4), "“about 3” under “x”");
    assert_refused(table("x,y\n1,1\ninf,2"), Some(3), "not a finite number");
    assert_refused(table("x;y\n1;1\n1.200;2"), Some(3), "decimal or thousands");
    assert_refused(table("who,y\na,1\nb,2\nTotal,3"), Some(4), "sum up the other rows");
    assert_eq!(table("x;y\n1.125;0.5\n1.200;2").unwrap().numeric("x"), Ok(&[1.125, 1.2][..]));
    assert_refused(table("x,x,y\n1,1,1"), Some(1), "two columns");
    assert_eq!(table("x;y\n0.5;1\n1.200;2").unwrap().numeric("x"), Ok(&[0.5, 1.2][..]));
}
