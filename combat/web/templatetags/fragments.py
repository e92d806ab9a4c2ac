from django import template

from combat.web.fragments import render_fragment

register = template.Library()
register.simple_tag(render_fragment, name="fragment")
