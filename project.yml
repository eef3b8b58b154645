title: spacy-namesake
description: >
  Build and evaluate an entity linker, from a list and texts (`from-list`) or from labelled mentions
  (`all`). The default data is a small, model-written sample. For other data, or another config:
  `spacy project run all . --vars.corpus FOLDER --vars.config fast`. docs/workflow.md explains every
  variable.

vars:
  list: assets/entities.csv
  texts: assets/train.jsonl
  corpus: assets
  extension: jsonl
  config: default
  lang: en
  encoder: ""
  base: ""
  entities: ""
  device: cpu
  name: linker
  version: 0.1.0
  # For the workflows `experiments` and `namesakes`.
  bert: google-bert/bert-base-uncased
  bert_steps: 100
  tuning_texts: assets/train.jsonl
  adapt_from: assets/dev.jsonl
  news: assets/namesakes/News.jsonl
  backlinks: assets/namesakes/Backlinks.jsonl

directories: [output/packages]

workflows:
  from-list: [build-from-list, link, ask]
  all: [convert, tune, build, adjust, evaluate]
  experiments: [tune-bert, namesakes-sweeps, arnn-ablations]
  namesakes: [namesakes-download, tune-bert, namesakes-evaluate]

commands:
  - name: build-from-list
    help: Build a linker from the entity list and the texts. No label is read
    script:
      - >-
        python -m spacy_namesake build output/from-list --entities ${vars.list} --texts ${vars.texts}
        --config ${vars.config} --lang ${vars.lang} --encoder=${vars.encoder} --base=${vars.base}
        --device ${vars.device}
    outputs: [output/from-list]
    no_skip: true

  - name: link
    help: Link the texts with that linker, to a table
    script:
      - >-
        python -m spacy_namesake link output/from-list ${vars.texts} --output output/links.csv
        --device ${vars.device}
    deps: [output/from-list]
    outputs: [output/links.csv]
    no_skip: true

  - name: ask
    help: Write the questions whose answers would help most, for `namesake learn`
    script:
      - >-
        python -m spacy_namesake review output/from-list ${vars.texts} --output output/questions.csv
        --limit 25 --device ${vars.device}
    deps: [output/from-list]

  - name: show-from-list
    help: Link a few test texts with that linker, and print the links
    script:
      - python -m scripts.show output/from-list ${vars.corpus}/test.${vars.extension}
    deps: [output/from-list]

  - name: convert
    help: Check the corpus's train, dev and test files, and write them as JSON lines
    script:
      - python -m spacy_namesake convert ${vars.corpus}/train.${vars.extension} output/corpus/train.jsonl
      - python -m spacy_namesake convert ${vars.corpus}/dev.${vars.extension} output/corpus/dev.jsonl
      - python -m spacy_namesake convert ${vars.corpus}/test.${vars.extension} output/corpus/test.jsonl
    outputs: [output/corpus]
    no_skip: true

  - name: tune
    help: Save the config's encoder, tuned on the training mentions if the config has steps
    script:
      - >-
        python -m spacy_namesake tune output/corpus/train.jsonl output/encoder
        --config ${vars.config} --lang ${vars.lang} --encoder=${vars.encoder} --device ${vars.device}
    deps: [output/corpus/train.jsonl, configs]
    outputs: [output/encoder]

  # It always runs: an entity list or a base pipeline can change without its path changing.
  - name: build
    help: Build the knowledge base and the scorer on the tuned encoder
    script:
      - >-
        python -m spacy_namesake build output/corpus/train.jsonl output/unadjusted
        --config ${vars.config} --lang ${vars.lang} --encoder output/encoder --tune-steps 0
        --no-adjust --base=${vars.base} --entities=${vars.entities} --device ${vars.device}
    deps: [output/corpus/train.jsonl, output/encoder]
    outputs: [output/unadjusted]
    no_skip: true

  - name: adjust
    help: Set the thresholds against similar entities, and calibrate on the dev set
    script:
      - >-
        python -m spacy_namesake adjust output/unadjusted output/pipeline
        --dev output/corpus/dev.jsonl --device ${vars.device}
    deps: [output/unadjusted, output/corpus/dev.jsonl]
    outputs: [output/pipeline]

  - name: evaluate
    help: Score the pipeline on the test set
    script:
      - >-
        python -m spacy_namesake evaluate output/pipeline output/corpus/test.jsonl
        --output output/metrics.json --device ${vars.device}
    deps: [output/pipeline, output/corpus/test.jsonl]
    outputs: [output/metrics.json]
    no_skip: true

  - name: show
    help: Link a few test texts, and print the links
    script:
      - python -m scripts.show output/pipeline output/corpus/test.jsonl
    deps: [output/pipeline, output/corpus/test.jsonl]

  - name: package
    help: Make a wheel of the pipeline, in output/packages (needs `pip install build`)
    script:
      - >-
        python -m spacy package output/pipeline output/packages
        --name ${vars.name} --version ${vars.version} --build wheel --force
    deps: [output/pipeline]

  - name: clean
    help: Remove the folder output
    script:
      - python -m scripts.clean

  - name: tune-bert
    help: Tune BERT as the Namesakes paper does
    script:
      - >-
        python -m spacy_namesake tune ${vars.tuning_texts} output/tuned-bert --config paper
        --encoder ${vars.bert} --steps ${vars.bert_steps} --base=${vars.base} --device ${vars.device}
    deps: ["${vars.tuning_texts}", configs]
    outputs: [output/tuned-bert]

  - name: namesakes-sweeps
    help: Run the Namesakes paper's experiments on the corpus
    script:
      - >-
        python -m benchmarks.papers.namesakes_sweeps ${vars.corpus}
        --encoder ${vars.bert} --tuned output/tuned-bert --output output/experiments/namesakes
    deps: [output/tuned-bert]

  - name: arnn-ablations
    help: Run the noisy-text paper's experiments on the corpus
    script:
      - >-
        python -m benchmarks.papers.arnn_ablations ${vars.corpus}
        --adapt-from ${vars.adapt_from} --output output/experiments/arnn

  - name: namesakes-download
    help: Download the Entities part of the Namesakes data set, and check its checksum
    script:
      - python -m benchmarks.papers.download output/namesakes/entities.jsonl
    outputs: [output/namesakes/entities.jsonl]

  - name: namesakes-evaluate
    help: Run the Namesakes paper's evaluation on its own data set
    script:
      - >-
        python -m benchmarks.papers.namesakes_dataset output/namesakes/entities.jsonl
        ${vars.news} ${vars.backlinks} --encoder output/tuned-bert --output output/namesakes/results
    deps: [output/namesakes/entities.jsonl, output/tuned-bert]
