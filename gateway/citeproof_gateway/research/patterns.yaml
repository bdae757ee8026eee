# How questions are routed. To change that, copy this file and name the copy in CITEPROOF_RESEARCH_PATTERNS.
#
# A pattern matches when the question has a word of each of its `keywords`. Of those that match, the one with the highest
# `priority` wins. An English word matches whole, in any case and with any common ending; a Korean one matches
# inside other words too. A word for saving counts only where it is an order.
#
# A pattern with `follow_up: true` is only for a question that refers to what its session has found, or has no topic.
# With `topic: false`, the question must have no topic.
words:
  - &paper [논문, 연구, 문헌, paper, study, studies, literature, preprint, publication, research, survey, arxiv, doi]
  - &explain [분석, 설명, 정리, 요약, 비교, 알려, 해설, 리뷰, analyze, analyse, analysis, explain, summarize, summarise, summary, compare, describe, review]
  - &find [찾아, 찾고, 검색, 추천, find, search, list, recommend]
  - &save [저장, save]

patterns:
  - name: save the last answer
    keywords: [*save]
    follow_up: true
    topic: false
    tools: [save_file]
    priority: 200
  - name: explain the last sources and save
    keywords: [*explain, *save]
    follow_up: true
    tools: [general, save_file]
    priority: 220
  - name: go on from the last sources and save
    keywords: [*save]
    follow_up: true
    tools: [general, save_file]
    priority: 160
  - name: go on from the last sources
    keywords: []
    follow_up: true
    tools: [general]
    priority: 150
  - name: explain papers and save
    keywords: [*paper, *explain, *save]
    tools: [search_paper, web_search, general, save_file]
    priority: 100
  - name: find papers and save
    keywords: [*paper, *find, *save]
    tools: [search_paper, web_search, general, save_file]
    priority: 90
  - name: explain papers
    keywords: [*paper, *explain]
    tools: [search_paper, web_search, general]
    priority: 60
  - name: find papers
    keywords: [*paper, *find]
    tools: [search_paper, web_search, general]
    priority: 50

# With no match, and no LLM to ask. "save_file" is added when the question asks for it.
default: [search_paper, web_search, general]
