# Godot's side of `scripts/bench scene`: one load, and one save after an edit.
extends SceneTree

func _init():
	var start = OS.get_ticks_usec()
	var scene = load("res://scene.tscn").instance()
	var loaded = OS.get_ticks_usec()
	scene.get_child(scene.get_child_count() / 2).translation.y = 0.25
	var edited = OS.get_ticks_usec()
	var packed = PackedScene.new()
	packed.pack(scene)
	ResourceSaver.save("res://scene.tscn", packed)
	var saved = OS.get_ticks_usec()
	var figures = File.new()
	figures.open("res://figures", File.WRITE)
	figures.store_line("%f %f %d" % [(loaded - start) / 1e6, (saved - edited) / 1e6, scene.get_child_count()])
	figures.close()
	# A large scene takes a while to free, which neither side is timed for.
	OS.kill(OS.get_process_id())
