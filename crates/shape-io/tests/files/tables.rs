use shape_io::{Column, Table, TableWriter, read_boxes};

use crate::{Scratch, assert_fails};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let scratch = Scratch::new();
    let clean = "name,length,kind\n007,1.5,a\ncafé 2,-2.25,b\n";
    let utf16: Vec<_> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        clean,
        "\u{feff}Name;LENGTH;kind\r\n007;1,5;a\r\n;;\r\ncafé 2;-2,25;b",
        "sep=;\nname;length;kind\n007;1,5;a\ncafé 2;-2,250;b\n",
        "Horses, second visit\n\nname,length,kind\n007,1.5,a\n\ncafé 2,-2.25,b\n",
        "Horses,,,\n,,,\nname,length,kind,\n007,\"1,5\",a,\ncafé 2,\"−2,25\",b,\n",
        ",name,length,kind\n0,007,1.5,a\n1,café 2,-2.25,b\n",
        "kind, length, name\ra, 1.5, 007\rkind, length, name\rb, -2.25, café 2\r",
    ];
    for bytes in texts.iter().map(|text| text.as_bytes()).chain([&utf16[..]]) {
        let table = Table::read(scratch.write("table.csv", bytes)).unwrap();
        let column = |name| table.column(table.find(&[name]).unwrap()).unwrap();
        assert_eq!(table.header().len(), 3);
        assert_eq!(table.texts(table.name_column()), ["007", "café 2"]);
        assert_eq!(column("length"), Column::Numbers(vec![1.5, -2.25]));
        assert_eq!(column("kind"), Column::Text(vec![Some("a".into()), Some("b".into())]));
    }
}

#[test]
fn doubtful_cells_are_settled_by_the_table_or_named() {
    let first = |text| Table::parse(text)?.number(0, 1);
    assert_eq!(first("name,a\nx,1.234\n").unwrap(), Some(1.234));
    assert_eq!(first("name;a\nx;1,234\n").unwrap(), Some(1.234));
    assert_eq!(first("name;a\nx;1.234\ny;0,5\n").unwrap(), Some(1234.0));
    assert_eq!(first("name,a\nx,\"1,234\"\ny,0.5\n").unwrap(), Some(1234.0));
    assert_eq!(first("name,a\nx,NA\n").unwrap(), None);
    assert_fails(first("name,a\r\n\r\nx,\"1,234\"\r\n"), "line 3: \"1,234\" in column a may be");
    assert_fails(Table::parse("name,a\nx,1\ny,2\nz,3O\n").unwrap().column(1), "line 4: \"3O\"");
    assert_fails(Table::parse("name,a\nx,1,5\ny,2,5\nz,3,5\n"), "line 2");
    assert_fails(Table::parse("name,a\nx,1 mm\ny,2 mm\n").unwrap().column(1), "has a unit");
    assert_fails(Table::parse(&format!("name{}\n", ",a".repeat(50_000))), "40000 columns");
    assert_fails(Table::parse("name,a\n"), "at least one row");
    assert_fails(Table::read(Scratch::new().write("a.csv", b"name,a\ncaf\xe9,1\n")), "UTF-8");
}

#[test]
fn written_text_is_no_formula_and_reads_back() {
    let scratch = Scratch::new();
    let names = ["=1+1", "@a", "-x", "'=b", "a,\"b\"", "<script>"];
    let mut writer = TableWriter::create(scratch.path("a.csv"), ["name", "+a"]).unwrap();
    for name in names {
        writer.text(name).number(-0.1 - 0.2).end_row().unwrap();
    }
    writer.finish().unwrap();
    let text = std::fs::read_to_string(scratch.path("a.csv")).unwrap();
    assert!(text.starts_with("name,'+a\n'=1+1,-0.3\n'@a,"), "{text}");
    assert_eq!(Table::parse(&text).unwrap().texts(0), names);
}

#[test]
fn boxes_are_sizes_or_corners() {
    let scratch = Scratch::new();
    let read = |text| read_boxes(scratch.write("boxes.csv", text));
    for text in [
        "name,x,y,width,height\na,1,2,30,40\n",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na,640,480,cow,1,2,31,42\n",
        "Image;X0;Y0;X1;Y1\na;1;2;31;42\n",
    ] {
        assert_eq!(read(text).unwrap()[0].bounds, Some([1.0, 2.0, 30.0, 40.0]), "{text}");
    }
    assert_fails(read("name,x,y\na,1,2\n"), "width");
    assert_fails(read("name,x,y,w,h\na,1,2,,4\n"), "line 2");
}
