// Debug lines.

#ifdef VERTEX

layout(location = 0) in vec3 end;
layout(location = 1) in vec3 endColor;

out vec3 position;
out vec3 color;

void main() {
    position = end;
    color = endColor;
    gl_Position = project(end);
}

#else

in vec3 position;
in vec3 color;

out vec4 pixel;

void main() {
    pixel = vec4(toneMap(color), 1.0);
    // A depth bias keeps a line that lies on a surface visible.
    gl_FragDepth = depthOf(position * 0.999);
}

#endif
