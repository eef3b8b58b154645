"""What the ranker gets right, with no encoder and with the real default one."""

from dataclasses import replace
from functools import cache

import pytest

from spacy_namesake import Entity, Runtime, Settings, build, evaluate

CHEMIST = [
    "{John Smith|chemist} synthesised a new catalyst for polymer reactions in his laboratory.",
    "The chemistry prize went to {John Smith|chemist} for his work on organic molecules.",
    "{John Smith|chemist}, a professor of chemistry, studies how enzymes speed up reactions.",
    "In a paper on solvents, {John Smith|chemist} showed that the compound breaks down in acid.",
    "Students in the laboratory of {John Smith|chemist} learn to purify chemical compounds.",
]
EMERSONS = [
    "{Emerson|tennis} won twelve Grand Slam singles titles in amateur tennis.",
    "At Wimbledon, {Emerson|tennis} beat Stolle in the final two years running.",
    "{Emerson|tennis} and Laver played doubles for Australia in the Davis Cup.",
    "With his serve and volley, {Emerson|tennis} took the match in four sets.",
    "The tennis player {Emerson|tennis} won the Australian championship six times.",
    "{Emerson|writer} published the essay Nature in 1836.",
    "Thoreau built his cabin on land that the philosopher {Emerson|writer} owned near Concord.",
    "In his lectures and poems, {Emerson|writer} preached self-reliance.",
    "{Emerson|writer} led the transcendentalist movement in American literature.",
    "Whitman sent his book of poems to {Emerson|writer}, who wrote back in praise.",
    "{Emerson|football} played in midfield for Roma and Juventus.",
    "An injury kept Brazil's captain {Emerson|football} out of the 2002 World Cup.",
    "Real Madrid signed the Brazilian midfielder {Emerson|football} in 2006.",
    "{Emerson|football} scored a goal for Leverkusen in the league.",
    "The footballer {Emerson|football} began his career at the club Grêmio.",
]
SANDERSES = [
    "{Bernie Sanders|bernie} is a senator from Vermont.",
    "{Bernie Sanders|bernie} ran for president, and {Sanders|bernie} won several primaries.",
    "In the Senate, {Sanders|bernie} argued for a higher minimum wage.",
    "{Deion Sanders|deion} played cornerback for the Cowboys.",
    "{Deion Sanders|deion} also played baseball, and {Sanders|deion} reached a World Series.",
    "As a football coach, {Sanders|deion} moved to Colorado.",
]


@pytest.fixture(scope="module", params=["fast", "default"])
def preset(request):
    return request.param


@pytest.fixture(scope="module")
def built(marked):
    @cache
    def linker_for(preset, *texts):
        documents = [marked(text, str(number)) for number, text in enumerate(texts)]
        return build(documents, Settings.load(preset))[0]

    return linker_for


@pytest.fixture(scope="module")
def answers(marked):
    return lambda linker, text: [link.entity for link in next(linker.link([marked(text)]))]


@pytest.fixture(scope="module")
def small(built, preset):
    return built(preset, *EMERSONS)


def test_the_chemist_is_linked_and_the_goalkeeper_is_not(built, preset, answers):
    linker = built(preset, *CHEMIST)
    chemistry = "{John Smith} measured how fast the catalyst drives a chemical reaction."
    football = "Goalkeeper {John Smith} saved two penalties as United won the cup final."
    assert (answers(linker, chemistry), answers(linker, football)) == (["chemist"], ["NIL"])


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("{Emerson} won Wimbledon twice.", "tennis"),
        ("The essays and poems of {Emerson} shaped American philosophy.", "writer"),
        ("Juventus sold the midfielder {Emerson} after two seasons.", "football"),
    ],
)
def test_three_entities_with_five_examples_each(small, answers, text, id):
    assert answers(small, text) == [id]


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_three_entities_leave_a_fourth_unlinked(built, preset, answers):
    text = "{Emerson} makes valves and thermostats, and its shares rose on Monday."
    assert answers(built(preset, *EMERSONS), text) == ["NIL"]


def test_one_example_is_enough(built, answers):
    linker = built("fast", EMERSONS[1], EMERSONS[5])
    assert answers(linker, "{Emerson} reached the Wimbledon final.") == ["tennis"]
    assert answers(linker, "Nature is an essay by {Emerson}.") == ["writer"]


@pytest.mark.parametrize(
    "name",
    [
        "JOHN SMITH",
        "Jöhn Smith",
        "John Smith's",
        "Dr. John Smith",
        "J. Smith",
        "Smith, John",
        "John Smiht",
        "Smith",
    ],
)
def test_variants_of_a_name_are_linked(built, preset, answers, name):
    text = f"In the laboratory, {{{name}}} made a catalyst for organic chemistry."
    assert answers(built(preset, *CHEMIST), text) == ["chemist"]


@pytest.mark.parametrize("name", ["Jane Smith", "K. Smith", "John Baker", "Smithfield"])
def test_look_alikes_are_not_linked_even_in_the_right_context(built, preset, answers, name):
    text = f"In the laboratory, {{{name}}} made a catalyst for organic chemistry."
    assert answers(built(preset, *CHEMIST), text) == ["NIL"]


FAR = " It rained all day and nobody went out." * 20
BERNIE, DEION = "{Bernie Sanders}, the Vermont senator,", "{Deion Sanders}, the Cowboys cornerback,"


def test_a_surname_follows_the_full_name(built, answers):
    linker = built("fast", *SANDERSES)
    assert answers(linker, f"{BERNIE} came.{FAR} Then {{Sanders}} left.") == ["bernie"] * 2
    assert answers(linker, f"{DEION} came.{FAR} Then {{Sanders}} left.") == ["deion"] * 2
    assert answers(linker, f"{{Carla Sanders}} came.{FAR} Then {{Sanders}} left.") == ["NIL"] * 2


def test_a_surname_is_a_strangers_if_its_full_name_is(built, preset, answers):
    text = f"Goalkeeper {{John Smith}} saved two penalties in the cup.{FAR} Then {{Smith}} left."
    assert answers(built(preset, *CHEMIST), text) == ["NIL"] * 2


def test_an_initial_follows_the_name_before_it(built, answers):
    linker = built("fast", *SANDERSES)
    assert answers(linker, f"{BERNIE} came.{FAR} Then {{S.}} left.") == ["bernie"] * 2
    assert answers(linker, f"{DEION} came.{FAR} Then {{S.}} left.") == ["deion"] * 2


def test_close_years_tell_two_generations_apart(built, marked):
    texts = "In 1791 {Adams|old} spoke.", "In 1952 {Adams|young} spoke."
    for year, id in [(1804, "old"), (1947, "young")]:
        (link,) = next(built("fast", *texts).link([marked(f"In {year} {{Adams}} spoke.")]))
        assert link.candidates[0][0] == id
        assert link.candidates[0][1] > 2 * link.candidates[1][1]


def test_a_surname_nearby_tells_who_a_first_name_is(built, marked):
    linker = built("fast", "{Clara Schumann|schumann} came.", "{Clara Barton|barton} came.")
    for surname in ("Schumann", "Barton"):
        (link,) = next(linker.link([marked(f"We saw Mr {surname} with {{Clara}}.")]))
        assert link.candidates[0][0] == surname.lower()


def test_with_two_sanderses_the_context_decides(built, marked):
    both = f"{BERNIE} met {DEION} today.{FAR} "
    for text, id in [
        ("In the Senate {Sanders} argued about the wage.", "bernie"),
        ("The football coach {Sanders} is in Colorado.", "deion"),
    ]:
        links = next(built("fast", *SANDERSES).link([marked(both + text)]))
        assert [link.candidates[0][0] for link in links] == ["bernie", "deion", id]


def test_the_document_can_be_switched_off(built, marked):
    linker = built("fast", *SANDERSES).with_settings({"scorer": {"use_document": False}})
    texts = (f"{name} came.{FAR} Then {{Sanders}} left." for name in (BERNIE, DEION))
    after_bernie, after_deion = (links[1] for links in linker.link(map(marked, texts)))
    assert dict(after_bernie.candidates) == pytest.approx(dict(after_deion.candidates))


def test_a_list_of_entities_alone_makes_a_kb(marked):
    entities = [
        Entity("planet", "Mercury", description="Smallest planet, closest to the Sun"),
        Entity("metal", "Mercury", description="Toxic liquid metal used in thermometers"),
        Entity("zq", "Zelda Quill"),
    ]
    linker, _ = build([], Settings.load("fast"), entities=entities)
    text = "The planet {Mercury} is close to the Sun, said {Zelda Quill}."
    assert [(link.entity, link.reason) for link in next(linker.link([marked(text)]))] == [
        ("planet", "description"),
        ("zq", "name_only"),
    ]


@pytest.mark.parametrize("description", ["", "Owner of a bakery"])
def test_an_entity_that_is_added_to_a_trained_kb_is_linked_by_its_name(
    core_linker, answers, description
):
    entities = [Entity("zq", "Zelda Quill", description=description), Entity("k", "Korvax")]
    linker = core_linker("fast").add(entities=entities)[0]
    assert answers(linker, "{Zelda Quill} met {Anna Quill} at {Korvax}.") == ["zq", "NIL", "k"]
    assert answers(linker, "{Zelda Quill} came. {Quill} left.") == ["zq"] * 2


def test_a_rare_name_that_is_added_needs_no_like_context(core_linker, marked, answers):
    lines = "%s is a glaciologist.", "%s drilled ice cores.", "The ice sheet was surveyed by %s."
    examples = [marked(line % "{Ingeborg Valtersdottir|iv}") for line in lines]
    linker = core_linker("fast").add(examples)[0]
    assert answers(linker, "{Ingeborg Valtersdottir} measured the glacier's retreat.") == ["iv"]


@pytest.mark.slow
def test_a_context_that_contradicts_a_rare_name_refuses_it(train_documents, marked, answers):
    name = "{Ingeborg Valtersdottir%s}"
    lines = "%s is a glaciologist.", "%s drilled ice cores.", "The ice sheet was surveyed by %s."
    examples = [marked(line % (name % "|iv")) for line in lines]
    linker = build(train_documents, Settings.load("default"))[0].add(examples)[0]
    assert answers(linker, name % "" + " measured how fast the glacier is retreating.") == ["iv"]
    assert answers(linker, name % "" + " is a 1987 album by a Swedish pop band.") == ["NIL"]


def test_a_kb_whose_entities_were_all_removed_links_nothing(small, answers):
    assert answers(small.remove(["tennis", "writer", "football"]), "{Emerson} won.") == ["NIL"]


def test_labels_are_never_read(core_linker, test_documents):
    blind = [
        replace(d, mentions=tuple(replace(m, entity=None) for m in d.mentions))
        for d in test_documents
    ]
    assert list(core_linker("fast").link(blind)) == list(core_linker("fast").link(test_documents))


def test_a_stream_is_read_a_batch_at_a_time(core_linker, marked, monkeypatch):
    monkeypatch.setattr("spacy_namesake.linker._BATCH_MENTIONS", 4)
    documents = iter([marked("{Portland} and {Georgia}"), marked("")] * 10)
    links = core_linker("fast").link(documents)
    assert [len(next(links)) for _ in range(2)] == [2, 0]
    assert len(list(documents)) > 15


@pytest.mark.slow
def test_the_default_beats_the_baseline_on_any_back_end(train_documents, test_documents):
    settings = Settings.load("default").updated({"tuning": {"steps": 0}})
    linker, _ = build(train_documents, settings, runtime=Runtime(backend="fp32"))
    evaluation = evaluate(linker, test_documents)
    assert evaluation.metrics()["accuracy"] > evaluation.baseline_metrics()["accuracy"] + 0.2

    def entities(linker, groups):
        return [x.entity for group in groups for links in linker.link(group) for x in links]

    exact = entities(linker, [test_documents])
    for backend in ("bf16", "int8"):
        encoder = replace(linker.observer.encoder, runtime=Runtime(backend=backend))
        other = replace(linker, observer=replace(linker.observer, encoder=encoder))
        together = entities(other, [test_documents])
        assert together == entities(other, [[document] for document in test_documents])
        assert sum(a != b for a, b in zip(together, exact, strict=True)) <= 0.03 * len(exact)


@pytest.mark.slow
def test_german_russian_and_chinese(marked, answers):
    examples = [
        "{Müller|tor} schoss für Bayern zwei Tore im Finale.",
        "Der Stürmer {Müller|tor} traf in der zweiten Halbzeit.",
        "Im Pokal erzielte {Müller|tor} den Ausgleich.",
        "{Müller|buch} erhielt den Nobelpreis für Literatur.",
        "In ihrem Roman erzählt {Müller|buch} von der Diktatur.",
        "Die Autorin {Müller|buch} las aus ihren Gedichten.",
        "{Толстой|писатель} написал роман «Война и мир».",
        "Повести и рассказы {Толстого|писатель} читают во всём мире.",
        "Писатель {Толстой|писатель} работал над книгой шесть лет.",
        "{Толстой|министр} возглавлял министерство внутренних дел.",
        "Царь назначил {Толстого|министр} министром просвещения.",
        "В правительстве {Толстой|министр} проводил жёсткие законы.",
        "{李娜|网球}赢得了法国网球公开赛冠军。",
        "在澳网决赛中，{李娜|网球}直落两盘获胜。",
        "网球选手{李娜|网球}因膝伤退役。",
        "{李娜|歌手}演唱了歌曲《青藏高原》。",
        "歌手{李娜|歌手}为电视剧录制了主题曲。",
        "{李娜|歌手}的专辑和嗓音深受听众喜爱。",
    ]
    settings = Settings.load("default").for_language("xx")
    linker, _ = build([marked(text) for text in examples], settings)
    for text, id in [
        ("Nach der Flanke köpfte {Müller} den Ball ins Tor.", "tor"),
        ("Der neue Roman der Schriftstellerin {Müller} erscheint im Herbst.", "buch"),
        ("Роман «Анна Каренина» {Толстой} писал четыре года.", "писатель"),
        ("Как министр {Толстой} подписал новый закон.", "министр"),
        ("{李娜}在温布尔登网球赛打进八强。", "网球"),
        ("{李娜}在音乐会上唱了三首歌。", "歌手"),
    ]:
        assert answers(linker, text) == [id], text
