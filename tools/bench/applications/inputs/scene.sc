image { resolution 160 120 aa 0 1 filter gaussian }
camera { type pinhole eye 0 -9 3 target 0 0 1 up 0 0 1 fov 40 aspect 1.33 }
light { type point color { "sRGB nonlinear" 1 1 1 } power 2000 p 3 -5 8 }
shader { name floor type diffuse diff 0.7 0.7 0.7 }
shader { name ball type mirror refl 0.8 0.5 0.4 }
object { shader floor type plane p 0 0 0 n 0 0 1 }
object { shader ball type sphere c 0 0 1 r 1 }
