//! A bar chart in SVG.

pub struct Bar {
    pub label: String,
    pub value: f64,
    pub is_ours: bool,
}

const WIDTH: usize = 720;
const ROW: usize = 20;
const BARS_START: f64 = 250.0;
const LONGEST_BAR: f64 = 410.0;

/// Groups of horizontal bars on one scale. The labels are ours, and need no escaping.
pub fn bar_chart(title: &str, groups: &[(String, Vec<Bar>)]) -> String {
    let largest = groups.iter().flat_map(|(_, bars)| bars).map(|bar| bar.value).fold(0.0, f64::max);
    let mut shapes =
        vec![format!(r#"<text x="16" y="26" font-size="15" font-weight="bold">{title}</text>"#)];
    let mut y = 44;
    for (name, bars) in groups {
        shapes.push(format!(r#"<text x="16" y="{}" font-weight="bold">{name}</text>"#, y + 12));
        for Bar { label, value, is_ours } in bars {
            let (length, baseline) = (value / largest * LONGEST_BAR, y + 12);
            let colour = if *is_ours { "#2166ac" } else { "#b0b0b0" };
            shapes.extend([
                format!(r#"<text x="{}" y="{baseline}" text-anchor="end">{label}</text>"#, BARS_START - 8.0),
                format!(r#"<rect x="{BARS_START}" y="{y}" width="{length:.1}" height="15" fill="{colour}"/>"#),
                format!(r#"<text x="{:.1}" y="{baseline}">{value:.0}</text>"#, BARS_START + length + 6.0),
            ]);
            y += ROW;
        }
        y += ROW / 2;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222222\">\n\
         <rect width=\"{WIDTH}\" height=\"{y}\" fill=\"white\"/>\n{}\n</svg>\n",
        shapes.join("\n")
    )
}
