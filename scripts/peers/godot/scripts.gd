# Godot's side of `scripts/bench scripts`. WAY names one of the ways to write the script.
extends SceneTree

const ENTITIES = 10000
const WARMING_FRAMES = 60
const FRAMES = 300
const HEAD = "extends Spatial\nexport var spin := PI / 2\nexport var speed := 1.0\nfunc _process(dt: float) -> void:\n"
const WAYS = {
	"fields": "\trotation.y += spin * dt\n\ttranslation.x += speed * dt\n",
	"methods": "\trotate_y(spin * dt)\n\tglobal_translate(Vector3(speed * dt, 0, 0))\n",
	"mixed": "\trotate_y(spin * dt)\n\ttranslation.x += speed * dt\n",
	"whole": "\tvar old := transform\n\ttransform = Transform(old.basis.rotated(Vector3.UP, spin * dt), old.origin + Vector3(speed * dt, 0, 0))\n",
}

var times = []
var last = 0

func _initialize():
	var script = GDScript.new()
	script.source_code = HEAD + WAYS[OS.get_environment("WAY")]
	script.reload()
	for _n in ENTITIES:
		root.add_child(script.new())

func _idle(_dt):
	var now = OS.get_ticks_usec()
	times.append(now - last)
	last = now
	if times.size() <= WARMING_FRAMES + FRAMES:
		return
	var timed = times.slice(WARMING_FRAMES + 1, times.size() - 1)
	timed.sort()
	var least = INF
	for node in root.get_children():
		least = min(least, node.translation.x)
	var figures = File.new()
	figures.open("res://figures", File.WRITE)
	figures.store_line("%f %.1f" % [timed[FRAMES / 2] / 1e3, least])
	figures.close()
	quit()
