class_name Hud
extends Control
## Lays out the panels, and shows the news.

const MARGIN := 12
const NEWS_LINES := 5

var menu: Menu

var _news: BoxContainer
var _alert := AcceptDialog.new()


func _init() -> void:
	theme = Look.create_theme()
	_news = Look.add_box(self, true)
	_news.mouse_filter = MOUSE_FILTER_IGNORE
	_news.add_theme_constant_override(&"separation", 2)
	_alert.title = "Eight Crowns"
	_alert.dialog_autowrap = true
	add_child(_alert)


func build(game: Game) -> void:
	menu = Menu.new(game)
	_dock(RealmBar.new(game), PRESET_TOP_LEFT, GROW_DIRECTION_END, GROW_DIRECTION_END)
	_dock(TimeBar.new(game), PRESET_TOP_RIGHT, GROW_DIRECTION_BEGIN, GROW_DIRECTION_END)
	_dock(Standings.new(game), PRESET_BOTTOM_LEFT, GROW_DIRECTION_END, GROW_DIRECTION_BEGIN)
	var corner := VBoxContainer.new()
	corner.mouse_filter = MOUSE_FILTER_IGNORE
	for panel: Control in [ArmyPanel.new(game), CountryPanel.new(game), ProvincePanel.new(game)]:
		corner.add_child(panel)
	_dock(corner, PRESET_BOTTOM_RIGHT, GROW_DIRECTION_BEGIN, GROW_DIRECTION_BEGIN)
	_dock(ChoicePanel.new(game), PRESET_CENTER, GROW_DIRECTION_BOTH, GROW_DIRECTION_BOTH)
	_dock(menu, PRESET_CENTER, GROW_DIRECTION_BOTH, GROW_DIRECTION_BOTH)
	_news.position = Vector2(MARGIN, 72)


func tell(text: String, color: Color = Look.PAPER) -> void:
	var line := Look.add_label(_news, text, &"Faded")
	line.add_theme_color_override(&"font_color", color)
	line.add_theme_stylebox_override(
		&"normal", Look.box(Color(Look.NIGHT, 0.8), Color.TRANSPARENT, 2, 4)
	)
	line.size_flags_horizontal = SIZE_SHRINK_BEGIN
	line.create_tween().tween_property(line, "modulate:a", 0.0, 2.0).set_delay(12.0)
	if _news.get_child_count() > NEWS_LINES:
		_news.get_child(0).free()


func forget_news() -> void:
	for line in _news.get_children():
		line.free()


func alert(text: String) -> void:
	_alert.dialog_text = text
	_alert.popup_centered(Vector2i(520, 0))


## A panel has no size of its own, so it grows from its corner to fit what it holds.
func _dock(
	panel: Control, corner: LayoutPreset, across: GrowDirection, down: GrowDirection
) -> void:
	panel.set_anchors_preset(corner)
	panel.grow_horizontal = across
	panel.grow_vertical = down
	var inwards: Array[int] = [-MARGIN, MARGIN, 0]
	for side: Side in [SIDE_LEFT, SIDE_RIGHT]:
		panel.set_offset(side, inwards[across])
	for side: Side in [SIDE_TOP, SIDE_BOTTOM]:
		panel.set_offset(side, inwards[down])
	add_child(panel)
