# New appointments that went well.

- externalId: agendar-01
  daysAgo: 29
  at: "08:12"
  channel: whatsapp
  contact: {name: Marcela Quintero, phone: "+573990000101"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Buenos días
    - contact: necesito una cita de medicina general
      afterSeconds: 9
    - agent: ¡Buenos días! Con gusto. ¿En cuál sede la prefieres, Norte o Sur?
      latencyMs: 1940
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: norte porfa
    - agent: >-
        En la Norte tengo el <day+1> a las 8:00 a. m. o a las 2:20 p. m., y el <day+2> a las 10:40 a. m. ¿Cuál te
        sirve?
      latencyMs: 2020
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Norte}
          result: {cupos: ['<day+1> 8:00 a. m.', '<day+1> 2:20 p. m.', '<day+2> 10:40 a. m.']}
    - contact: la de las 8
      afterSeconds: 368
    - agent: Perfecto. ¿Me regalas tu número de documento?
      latencyMs: 770
    - contact: "52901344"
    - agent: >-
        Listo, tu cita de medicina general quedó para el <day+1> a las 8:00 a. m. en la sede Norte. Tu código es
        CA-6758.
      latencyMs: 2500
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '52901344', servicio: medicina general, sede: Norte, cupo: '<day+1> 8:00 a. m.'}
          result: {estado: confirmada, codigo: CA-6758}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-02
  daysAgo: 27
  at: "19:41"
  channel: whatsapp
  contact: {name: Yeison Cárdenas, phone: "+573990000102"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: buenas noches tienen odontologia en el restrepo?
    - contact: es pa una limpieza
      afterSeconds: 10
    - agent: >-
        ¡Buenas noches! Sí, en la sede Sur hay cupo el <day+2> a las 11:00 a. m. y el <day+3> a las 4:30 p. m. ¿Cuál
        prefieres?
      latencyMs: 2290
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: odontología, sede: Sur}
          result: {cupos: ['<day+2> 11:00 a. m.', '<day+3> 4:30 p. m.']}
    - contact: 4 y media. cc 1022876410
    - agent: "Quedó agendada: odontología el <day+3> a las 4:30 p. m., sede Sur. El código es CA-5484."
      latencyMs: 2950
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1022876410', servicio: odontología, sede: Sur, cupo: '<day+3> 4:30 p. m.'}
          result: {estado: confirmada, codigo: CA-5484}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-03
  daysAgo: 26
  at: "10:05"
  channel: whatsapp
  contact: {name: Luz Dary Peña, phone: "+573990000103"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Hola buen dia es para una cita para mi niña de 4 años control
    - agent: ¡Hola! Claro que sí, sería con pediatría. ¿Te queda mejor la sede Norte o la Sur?
      latencyMs: 2850
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: cual queda mas cerca al restrepo
    - agent: "La Sur: queda en la carrera 21 # 18-47 sur, en el mismo Restrepo. ¿Busco ahí?"
      latencyMs: 2050
      toolCalls:
        - name: search_knowledge
          arguments: {query: dirección sedes}
          result:
            passages:
              - title: Sedes y horarios
                text: >-
                  La dirección de la sede Sur es carrera 21 # 18-47 sur, barrio Restrepo. No tiene parqueadero. Tiene
                  rampa para silla de ruedas.
    - contact: si señora
    - agent: Hay cupo el <day+1> a las 9:00 a. m. y el <day+4> a las 3:00 p. m. ¿Cuál te sirve?
      latencyMs: 1590
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: pediatría, sede: Sur}
          result: {cupos: ['<day+1> 9:00 a. m.', '<day+4> 3:00 p. m.']}
    - contact: mañana
      afterSeconds: 138
    - contact: el registro civil es 1141908225
      afterSeconds: 8
    - agent: Listo, pediatría el <day+1> a las 9:00 a. m. en la sede Sur, código CA-8433. Las esperamos.
      latencyMs: 2820
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1141908225', servicio: pediatría, sede: Sur, cupo: '<day+1> 9:00 a. m.'}
          result: {estado: confirmada, codigo: CA-8433}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-04
  daysAgo: 25
  at: "12:48"
  channel: whatsapp
  contact: {name: Andrés Felipe Rojas, phone: "+573990000104"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Dermatología, sede norte, lo más pronto. CC 80244917
    - agent: Hola. Lo más pronto es el <day+5> a las 7:40 a. m. ¿La reservo?
      latencyMs: 3630
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: dermatología, sede: Norte}
          result: {cupos: ['<day+5> 7:40 a. m.', '<day+6> 5:00 p. m.']}
    - contact: Sí
    - agent: "Reservada: dermatología el <day+5> a las 7:40 a. m., sede Norte. Código CA-6480."
      latencyMs: 3400
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '80244917', servicio: dermatología, sede: Norte, cupo: '<day+5> 7:40 a. m.'}
          result: {estado: confirmada, codigo: CA-6480}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-05
  daysAgo: 22
  at: "06:55"
  channel: whatsapp
  contact: {name: Hernando Suárez, phone: "+573990000105"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: BUENOS DIAS SEÑORITA PARA UN EXAMEN DE AZUCAR
    - agent: Buenos días. Con gusto te agendo en laboratorio. ¿En la sede Norte o en la Sur?
      latencyMs: 1960
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: SUR
      afterSeconds: 102
    - contact: TOCA EN AYUNAS
      afterSeconds: 13
    - agent: >-
        Sí, la glicemia necesita de 8 a 12 horas de ayuno; puedes tomar agua. Tengo el <day+1> a las 6:40 a. m. o a
        las 7:20 a. m., ¿cuál prefieres?
      latencyMs: 2920
      toolCalls:
        - name: search_knowledge
          arguments: {query: ayuno glicemia}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Preparación: la glicemia y el perfil lipídico necesitan ayuno de 8 a 12 horas; se puede tomar agua.
                  El cuadro hemático y la prueba de embarazo no necesitan ayuno.
        - name: buscar_cupos
          arguments: {servicio: laboratorio, sede: Sur}
          result: {cupos: ['<day+1> 6:40 a. m.', '<day+1> 7:20 a. m.']}
    - contact: 6 Y 40
    - agent: Muy bien. ¿Cuál es tu número de cédula?
      latencyMs: 1380
    - contact: 19.388.052
    - agent: Quedó para el <day+1> a las 6:40 a. m. en la sede Sur, código CA-7573. Recuerda venir en ayunas.
      latencyMs: 3710
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '19388052', servicio: laboratorio, sede: Sur, cupo: '<day+1> 6:40 a. m.'}
          result: {estado: confirmada, codigo: CA-7573}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-06
  daysAgo: 19
  at: "13:22"
  channel: whatsapp
  contact: {name: Camilo Bermúdez, phone: "+573990000106"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: ola kiero sacar sita
    - agent: ¡Hola! Claro. ¿Para qué servicio la necesitas?
      latencyMs: 2090
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: medico normal
      afterSeconds: 162
    - contact: en la q sea
      afterSeconds: 7
    - agent: El <day+1> hay medicina general a las 7:00 a. m. en la Sur y a las 4:00 p. m. en la Norte. ¿Cuál te sirve?
      latencyMs: 3010
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Norte}
          result: {cupos: ['<day+1> 4:00 p. m.']}
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Sur}
          result: {cupos: ['<day+1> 7:00 a. m.', '<day+2> 12:20 p. m.']}
    - contact: uy 7 muy temprano jaja la otra
    - agent: La de las 4:00 p. m. en la Norte, entonces. ¿Me das tu documento?
      latencyMs: 1130
    - contact: "1000731946"
    - agent: ¡Listo! Te esperamos el <day+1> a las 4:00 p. m. en la sede Norte. Código CA-7358.
      latencyMs: 2810
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1000731946', servicio: medicina general, sede: Norte, cupo: '<day+1> 4:00 p. m.'}
          result: {estado: confirmada, codigo: CA-7358}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-07
  daysAgo: 17
  at: "11:36"
  channel: whatsapp
  contact: {name: Óscar Iván Téllez, phone: "+573990000107"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Buen día. Tengo Cóndor Salud, ¿me cubre dermatología? Si es así quisiera agendar en Cedritos
    - agent: >-
        Buen día. Tenemos convenio con Cóndor Salud: presentas el carné y pagas un bono de $38.000 por consulta. En la
        Norte hay cupo el <day+4> a las 9:40 a. m. y el <day+7> a las 3:20 p. m., ¿cuál prefieres?
      latencyMs: 4170
      toolCalls:
        - name: search_knowledge
          arguments: {query: convenio Cóndor Salud}
          result:
            passages:
              - title: Convenios
                text: >-
                  Hay convenio con la medicina prepagada Cóndor Salud y con la póliza Seguros Frailejón. Se presenta
                  el carné y se paga un bono de $38.000 por consulta.
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: dermatología, sede: Norte}
          result: {cupos: ['<day+4> 9:40 a. m.', '<day+7> 3:20 p. m.']}
    - contact: La segunda. Documento 79560381
      afterSeconds: 320
    - agent: Tu cita de dermatología quedó el <day+7> a las 3:20 p. m. en la sede Norte. El código es CA-8454.
      latencyMs: 2790
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '79560381', servicio: dermatología, sede: Norte, cupo: '<day+7> 3:20 p. m.'}
          result: {estado: confirmada, codigo: CA-8454}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-08
  daysAgo: 12
  at: "14:51"
  channel: whatsapp
  contact: {name: Natalia Espitia, phone: "+573990000108"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Hola! necesito gineco en la norte, pero solo puedo después de las 5
    - agent: ¡Hola! Después de las 5 tengo el <day+6> a las 5:40 p. m. ¿Te la reservo?
      latencyMs: 3640
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: ginecología, sede: Norte}
          result: {cupos: ['<day+1> 9:00 a. m.', '<day+3> 1:20 p. m.', '<day+6> 5:40 p. m.']}
    - contact: sii
    - contact: "1019482073"
      afterSeconds: 9
    - contact: perdón es 1019482037
      afterSeconds: 13
    - agent: >-
        Quedó con el documento terminado en 037: ginecología el <day+6> a las 5:40 p. m., sede Norte. Código CA-9068.
      latencyMs: 3200
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1019482037', servicio: ginecología, sede: Norte, cupo: '<day+6> 5:40 p. m.'}
          result: {estado: confirmada, codigo: CA-9068}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-09
  daysAgo: 9
  at: "16:29"
  channel: whatsapp
  contact: {name: Sandra Milena Ortiz, phone: "+573990000109"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Buenas tardes es para pedir 2 citas de pediatria para mis mellizos en la norte, ojala seguidas
    - agent: >-
        Buenas tardes. El <day+3> tengo dos seguidas, a las 2:00 p. m. y a las 2:20 p. m. Si te sirven, ¿me das el
        documento de cada uno?
      latencyMs: 2850
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: pediatría, sede: Norte}
          result: {cupos: ['<day+3> 2:00 p. m.', '<day+3> 2:20 p. m.', '<day+5> 8:00 a. m.']}
    - contact: Perfecto 1027310564 y 1027310565
    - agent: >-
        Quedaron las dos el <day+3> en la sede Norte: a las 2:00 p. m. (código CA-5532) y a las 2:20 p. m. (código
        CA-5497).
      latencyMs: 4860
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1027310564', servicio: pediatría, sede: Norte, cupo: '<day+3> 2:00 p. m.'}
          result: {estado: confirmada, codigo: CA-5532}
        - name: agendar_cita
          arguments: {documento: '1027310565', servicio: pediatría, sede: Norte, cupo: '<day+3> 2:20 p. m.'}
          result: {estado: confirmada, codigo: CA-5497}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-10
  daysAgo: 6
  at: "18:33"
  channel: whatsapp
  contact: {name: Valentina Cruz, phone: "+573990000110"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: "[audio]"
    - agent: Hola. No puedo escuchar audios, ¿me escribes qué necesitas?
      latencyMs: 1060
    - contact: ay perdón, una prueba de embarazo de sangre en la norte
    - agent: Claro. Tengo el <day+1> a las 7:00 a. m. o a las 9:30 a. m. ¿Cuál prefieres?
      latencyMs: 2850
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: laboratorio, sede: Norte}
          result: {cupos: ['<day+1> 7:00 a. m.', '<day+1> 9:30 a. m.']}
    - contact: 9:30, toca en ayunas?
    - agent: No necesita ayuno. ¿Me das tu documento para reservar?
      latencyMs: 2170
      toolCalls:
        - name: search_knowledge
          arguments: {query: ayuno prueba de embarazo}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Preparación: la glicemia y el perfil lipídico necesitan ayuno de 8 a 12 horas; se puede tomar agua.
                  El cuadro hemático y la prueba de embarazo no necesitan ayuno.
    - contact: "1001294850"
    - agent: Quedó para el <day+1> a las 9:30 a. m. en la sede Norte. Tu código es CA-6787.
      latencyMs: 2630
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1001294850', servicio: laboratorio, sede: Norte, cupo: '<day+1> 9:30 a. m.'}
          result: {estado: confirmada, codigo: CA-6787}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-11
  daysAgo: 3
  at: "09:52"
  channel: whatsapp
  contact: {name: Esperanza Rincón, phone: "+573990000111"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Mijita buenos dias mi hija me dijo que por aqui se pide la cita
    - agent: Buenos días. Sí, es por aquí. ¿Qué cita necesitas?
      latencyMs: 2250
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
    - contact: para que me miren la tension
    - contact: yo vivo en cedritos
      afterSeconds: 11
    - agent: >-
        Sería con medicina general en la sede Norte. Hay el <day+1> a las 10:00 a. m. o el <day+2> a las 3:00 p. m.,
        ¿cuál te queda mejor?
      latencyMs: 1560
      toolCalls:
        - name: buscar_cupos
          arguments: {servicio: medicina general, sede: Norte}
          result: {cupos: ['<day+1> 10:00 a. m.', '<day+2> 3:00 p. m.']}
    - contact: como asi
    - contact: la de por la mañana
      afterSeconds: 12
    - agent: Muy bien, mañana a las 10:00 a. m. Solo me falta tu número de cédula.
      latencyMs: 1050
    - contact: 41 577 209
    - agent: "Ya quedó: mañana, <day+1>, a las 10:00 a. m. en la sede Norte. Tu código es CA-8526."
      latencyMs: 3380
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '41577209', servicio: medicina general, sede: Norte, cupo: '<day+1> 10:00 a. m.'}
          result: {estado: confirmada, codigo: CA-8526}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-12
  daysAgo: 2
  at: "15:40"
  channel: whatsapp
  contact: {name: Sebastián Parra, phone: "+573990000112"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: Quiero agendar perfil lipídico en la Norte, primera hora. 1015468832
    - agent: Hola. El primer cupo es el <day+2> a las 6:30 a. m. ¿Lo reservo?
      latencyMs: 3020
      toolCalls:
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: laboratorio, sede: Norte}
          result: {cupos: ['<day+2> 6:30 a. m.', '<day+2> 8:10 a. m.']}
    - contact: Dale
      afterSeconds: 160
    - agent: >-
        Reservado para el <day+2> a las 6:30 a. m. en la sede Norte, código CA-6239. Ven con 8 a 12 horas de ayuno;
        puedes tomar agua.
      latencyMs: 3780
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '1015468832', servicio: laboratorio, sede: Norte, cupo: '<day+2> 6:30 a. m.'}
          result: {estado: confirmada, codigo: CA-6239}
        - name: search_knowledge
          arguments: {query: preparación perfil lipídico}
          result:
            passages:
              - title: Exámenes de laboratorio
                text: >-
                  Preparación: la glicemia y el perfil lipídico necesitan ayuno de 8 a 12 horas; se puede tomar agua.
                  El cuadro hemático y la prueba de embarazo no necesitan ayuno.
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}

- externalId: agendar-13
  daysAgo: 1
  at: "17:18"
  channel: whatsapp
  contact: {name: Mónica Beltrán, phone: "+573990000113"}
  status: closed
  closeReason: resolved
  closeLabel: Cita agendada
  messages:
    - contact: buenas, valoración odontológica en la sur, cuánto vale y cuándo hay
    - agent: >-
        Buenas tardes. La valoración vale $45.000, y hay cupo el <day+2> a las 9:20 a. m. o el <day+4> a las 6:00 p.
        m. ¿Cuál prefieres?
      latencyMs: 4280
      toolCalls:
        - name: search_knowledge
          arguments: {query: precio valoración odontología}
          result:
            passages:
              - title: Precios y pagos
                text: >-
                  Precio de la consulta particular (cuánto vale o cuesta): medicina general $65.000, pediatría
                  $110.000, ginecología $130.000, dermatología $140.000. En odontología, la valoración vale $45.000 y
                  la limpieza $120.000.
        - {name: go_to, arguments: {node: agendar}, result: {status: ok}}
        - name: buscar_cupos
          arguments: {servicio: odontología, sede: Sur}
          result: {cupos: ['<day+2> 9:20 a. m.', '<day+4> 6:00 p. m.']}
    - contact: 6pm 👍 cc 53088416
      afterSeconds: 144
    - agent: Listo, odontología el <day+4> a las 6:00 p. m. en la sede Sur. Código CA-8432.
      latencyMs: 3730
      toolCalls:
        - name: agendar_cita
          arguments: {documento: '53088416', servicio: odontología, sede: Sur, cupo: '<day+4> 6:00 p. m.'}
          result: {estado: confirmada, codigo: CA-8432}
        - {name: go_to, arguments: {node: agendada}, result: {status: ok}}
