@tool
extends VBoxContainer
## The beings of a knowledge, narrowed by a concept and by words in their names or values.

signal selected(being: String)

const Widgets := preload("../widgets.gd")

const MOST_SHOWN := 1000

var search: LineEdit
var concepts: OptionButton
var list := ItemList.new()
var chosen: String
var _knowledge: KeelKnowledge
var _concept: String
var _aspect: String
## All that a search looks through, by id. It is filled as searches need it.
var _texts: Dictionary


func _init() -> void:
	search = Widgets.search_box(self, "Search names and values")
	search.text_changed.connect(_fill.unbind(1))
	search.text_submitted.connect(_submit.unbind(1))
	concepts = Widgets.choice(Widgets.row(self), _choose_concept)
	list.allow_reselect = true
	list.item_selected.connect(_choose)
	Widgets.fill(self, list)


## With a concept or an aspect, only its beings can be chosen.
func show_beings(knowledge: KeelKnowledge, concept: String = "", aspect: String = "") -> void:
	_knowledge = knowledge
	_aspect = aspect
	_texts.clear()
	if concept or knowledge == null or knowledge.find_concept(_concept) == 0:
		_concept = concept
	concepts.visible = concept.is_empty() and aspect.is_empty()
	Widgets.offer(
		concepts,
		knowledge.get_concept_names() if knowledge else PackedStringArray(),
		_concept,
		"All concepts"
	)
	_fill()


func _choose_concept(concept: String) -> void:
	_concept = concept
	_fill()


func _choose(index: int) -> void:
	chosen = list.get_item_text(index)
	selected.emit(chosen)


func _submit() -> void:
	if list.item_count > 0:
		list.select(0)
		_choose(0)


func _candidates() -> PackedInt64Array:
	if _knowledge == null or (_concept and _knowledge.find_concept(_concept) == 0):
		return []
	if _aspect:
		return _knowledge.get_beings_with(_aspect)
	return (
		_knowledge.get_members(_concept)
		if _concept
		else PackedInt64Array(range(1, _knowledge.get_being_count() + 1))
	)


func _fill() -> void:
	var words := Array(search.text.split(" ", false))
	var by_name: Array[String] = []
	var by_content: Array[String] = []
	for id in _candidates():
		var being := String(_knowledge.get_being_name(id))
		if words.all(func(word: String) -> bool: return being.containsn(word)):
			by_name.append(being)
		elif (
			by_content.size() <= MOST_SHOWN
			and words.all(func(word: String) -> bool: return _text(id).containsn(word))
		):
			by_content.append(being)
	for names: Array in [by_name, by_content]:
		names.sort_custom(func(a: String, b: String) -> bool: return a.naturalnocasecmp_to(b) < 0)
	var found := by_name + by_content
	list.clear()
	for being: String in found.slice(0, MOST_SHOWN):
		var index := list.add_item(being)
		if being.nocasecmp_to(chosen) == 0:
			list.select(index)
	if found.size() > MOST_SHOWN:
		list.set_item_disabled(list.add_item("Search to see the rest", null, false), true)


func _text(id: int) -> String:
	if id not in _texts:
		_texts[id] = (
			"%s %s %s"
			% [
				_knowledge.get_being_name(id),
				_knowledge.get_concept_names(id),
				_knowledge.get_aspects(id)
			]
		)
	return _texts[id]
