//! Times the default checks on a summary of the usual size, beside a 10 kB article.

use std::hint::black_box;
use std::time::Instant;

use katachi_api::{Article, Checks};
use katachi_task::{Checker, starters};
use serde_json::json;

fn main() {
    let facts = "Vite 5.2 に移行しました。1,200 個のモジュールで 48 秒が 9 秒に。Rollup と PostCSS、Node.js 18。";
    let filler =
        "設定ファイルを見直し、不要な変換を外してから、手元と本番の両方で計測を行いました。\n"
            .repeat(40);
    let article = Article {
        title: "ビルドを速くした話".into(),
        body: [&filler, facts, &filler].concat(),
        ..Article::default()
    };
    let output = json!({
        "summary_ja": "社内の管理画面を Vite 5.2 に移行し、ビルド時間を 48 秒から 9 秒に短縮した事例です。移行の手順と、途中でつまずいた点を紹介しています。",
        "summary_en": "A team moved its internal admin console to Vite 5.2 and cut the build time from 48 seconds to 9. The write-up covers the steps of the move and the places where it stumbled.",
        "detail_ja": "管理画面は 1,200 個のモジュールを抱え、変更のたびに長く待たされることが課題でした。筆者は設定ファイルを見直して不要な変換を外し、独自のプラグインを Rollup の形式に書き直しています。その結果、本番用のビルドは 9 秒で終わるようになり、開発サーバーもすぐに起動します。一方で PostCSS の設定は読み込み順が変わるため、見た目の崩れがないか確かめる必要があります。また、実行には Node.js 18 以降が必要で、古い環境では先に更新しなければなりません。",
        "detail_en": "The console had grown to 1,200 modules, and every change meant a long wait. The author reviewed the configuration, removed transforms that were no longer needed, and rewrote the in-house plugins in the form that Rollup expects. As a result, a production build now finishes in 9 seconds, and the development server starts at once. However, PostCSS settings load in a different order, so pages must be checked for broken styles. Running it also takes Node.js 18 or later, which means that older machines have to be upgraded first.",
    });
    let (_, source) = starters().swap_remove(0);
    let checker = Checker::new(&Checks::default(), &source).expect("the starter is valid");
    assert_eq!(checker.check(&output, Some(&article)), []);

    let time_once = |_| {
        let start = Instant::now();
        black_box(checker.check(black_box(&output), Some(&article)));
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..2001).map(time_once));
    times.sort();
    println!("{} bytes of article: median {:.2?}", article.body.len(), times[times.len() / 2]);
}
